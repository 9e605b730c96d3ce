// How each game is presented. One that is not here is shown by its diagram and its moves.
// The stones and Hearts are read off the diagram, and tests/clients/test_page.py holds it to that.

import { drawHearts, heartsTempo } from "./boards/hearts.js";
import { drawMancala } from "./boards/mancala.js";
import { drawStones } from "./boards/stones.js";
import { drawTiles } from "./boards/tiles.js";

const POINTING = "Click or tap to move. With a keyboard, use the arrow keys and Enter.";
const STEERING = "Use the arrow keys, or swipe.";
const stones = (title, ...seatNames) => ({ title, seatNames, draw: drawStones, help: POINTING });

const LOOKS = new Map(Object.entries({
  tic_tac_toe: stones("Tic-tac-toe", "X", "O"),
  connect_four: stones("Connect Four", "Red", "Yellow"),
  othello: stones("Othello", "Black", "White"),
  hex: stones("Hex", "Red", "Blue"),
  gomoku: stones("Gomoku", "Black", "White"),
  go: stones("Go", "Black", "White"),
  mancala: { title: "Mancala", seatNames: ["South", "North"], draw: drawMancala, help: POINTING },
  2048: { title: "2048", draw: drawTiles, help: STEERING },
  gridworld: { title: "Gridworld", choices: { map: ["cliff", "lake", "lake8", "keys"] }, help: STEERING },
  bandit: { title: "Bandit" },
  kuhn_poker: { title: "Kuhn poker" },
  leduc_poker: { title: "Leduc poker" },
  hearts: {
    title: "Hearts",
    seatNames: ["South", "West", "North", "East"],
    draw: drawHearts,
    tempo: heartsTempo,
    countsPenalties: true,
    choices: { pass: ["left", "right", "across", "none"] },
    help: `${POINTING} The fewest points win.`,
  },
}));

// Adds to an entry of ListGames. An operator's variant is listed as `name:options`.
export function present(game) {
  const [kind] = game.name.split(":");
  const look = LOOKS.get(kind) ?? {};
  const title = kind === game.name ? look.title : undefined;
  return { ...game, kind, look, title: title ?? game.name, seatNames: look.seatNames ?? game.seatNames };
}
