const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("viewer-data").textContent);
const [picker, slider, moveList] = ["game", "ply", "moves"].map(byId);
let frames = [];

// Text reaches the page through textContent alone, so no name is ever read as markup.
function textElement(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function unpack(packedFrames) {
  let lines = [];
  return packedFrames.map(([move, mover, changes]) => {
    lines = changes.map((line, row) => (line === 0 ? lines[row] : line));
    return { move, mover, lines };
  });
}

function seatRow(game, seat) {
  const row = textElement("li", `seat-${seat}`);
  const agent = Object.assign(textElement("bdi", "name", game.seats[seat]), { title: game.seats[seat] });
  row.append(textElement("span", "muted", data.seatNames[seat]), agent, textElement("b", "", game.returns[seat]));
  return row;
}

function moveButton({ move, mover }, ply, opening) {
  const button = textElement("button", mover < 0 ? "chance" : `seat-${mover}`, move);
  button.classList.toggle("opening", ply <= opening);
  button.title = `Move ${ply}${ply <= opening ? ", from the given opening" : ""}`;
  button.tabIndex = -1; // the arrow keys reach them, and a game can have thousands
  button.addEventListener("click", () => show(ply));
  return button;
}

function openGame() {
  const game = data.games[picker.selectedIndex];
  const { problem } = picker.selectedOptions[0].dataset;
  frames = unpack(game.frames);
  Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
  byId("seats").replaceChildren(...game.seats.map((_, seat) => seatRow(game, seat)));
  moveList.replaceChildren(...frames.slice(1).map((frame, at) => moveButton(frame, at + 1, game.opening)));
  slider.max = Math.max(0, frames.length - 1);
  show(Infinity);
}

function describe(ply) {
  const { problem, outcome } = picker.selectedOptions[0].dataset;
  const ending = ply === Number(slider.max) && !problem ? ` · ${outcome}` : "";
  if (!ply) return `Start${ending}`;
  const { move, mover } = frames[ply];
  return `Move ${ply} of ${slider.max}: ${data.seatNames[mover] ?? "chance"} plays ${move}${ending}`;
}

function show(wanted) {
  slider.value = Math.max(0, Math.min(wanted, slider.max));
  const ply = slider.valueAsNumber;
  byId("board").replaceChildren(drawDiagram(data.game, frames[ply]?.lines ?? [], frames[ply - 1]?.lines));
  byId("status").textContent = describe(ply);
  moveList.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = moveList.children[ply - 1];
  current?.setAttribute("aria-current", "step");
  // Not scrollIntoView, which would move the whole page too.
  const top = current?.offsetTop ?? 0;
  const lowest = top + (current?.offsetHeight ?? 0) - moveList.clientHeight;
  moveList.scrollTop = Math.min(top, Math.max(moveList.scrollTop, lowest));
}

const STEPS = [
  { button: "first", key: "Home", plies: -Infinity },
  { button: "back", key: "ArrowLeft", plies: -1 },
  { button: "forward", key: "ArrowRight", plies: 1 },
  { button: "last", key: "End", plies: Infinity },
];

for (const { button, key, plies } of STEPS) {
  const step = () => show(slider.valueAsNumber + plies);
  byId(button).addEventListener("click", step);
  document.addEventListener("keydown", (event) => {
    if (event.key !== key || event.altKey || event.ctrlKey || event.metaKey) return;
    // Elsewhere on the page these keys scroll.
    const { top, bottom } = byId("board").getBoundingClientRect();
    const inView = bottom > 0 && top < innerHeight && !event.target.closest(".scroll");
    if (!inView && !event.target.closest("#viewer")) return;
    event.preventDefault();
    step();
  });
}

for (const link of document.querySelectorAll("a[data-game]")) {
  link.addEventListener("click", () => {
    picker.value = link.dataset.game;
    openGame();
  });
}

byId("viewer").dataset.rules = data.game;
slider.addEventListener("input", () => show(slider.valueAsNumber));
picker.addEventListener("change", openGame);
openGame();
