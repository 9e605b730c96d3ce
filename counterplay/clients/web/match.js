// One game in progress. The server referees it; this only keeps the seed and the moves.

import { call, stream } from "./api.js";

const CANDIDATES = 5;

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// Protobuf's JSON leaves out whatever is empty.
function readTable({ inspection, events = [], scores = [], hands = [], position, view }) {
  const { nextSeat, gameOver = false, legalMoves = [], returns = [], setup = "", diagram = "" } = inspection;
  return {
    nextSeat, gameOver, returns, setup, diagram, scores, hands,
    legalMoves: legalMoves.map((move) => move.notation ?? ""),
    events: events.map(readEvent),
    turn: view ? { view } : { position },
  };
}

// Its seat is null for chance.
export function readEvent(text) {
  const [, actor, move] = /^([^:]*):(.*)$/s.exec(text);
  return { seat: actor === "deal" ? null : Number(actor), move };
}

export class Match {
  table = null;
  tableBefore = null; // one step earlier, unless this one was reached by going back
  thought = null; // the latest search: { seat, player, answer, isHint, isCurrent }
  problem = "";
  isPaused = false;
  isLoading = true; // the table is not yet that of the steps

  #steps = []; // each is { seat, moves }
  #heldMove = null; // an agent's, chosen while paused
  #work = new AbortController();
  #seed;
  #settings;
  #onChange;

  constructor(settings, seed, onChange) {
    [this.#settings, this.#seed, this.#onChange] = [settings, seed, onChange];
    ({ game: this.game, spec: this.spec, yourSeat: this.yourSeat } = settings);
    this.viewer = this.yourSeat ?? 0;
  }

  get isYourTurn() {
    return !this.isLoading && this.table.nextSeat === this.yourSeat;
  }

  get canUndo() {
    return this.#undoPoint >= 0;
  }

  get canStep() {
    return this.#heldMove !== null;
  }

  // An agent's opinion of its moves gives away its cards.
  get mustHideThinking() {
    return Boolean(this.game.hiddenInformation) && this.yourSeat !== null;
  }

  get #undoPoint() {
    return this.#steps.findLastIndex((step) => this.yourSeat === null || step.seat === this.yourSeat);
  }

  // Starts the game, or takes it up again after a failure.
  refresh() {
    this.#goTo(this.#steps);
  }

  close() {
    this.#work.abort();
  }

  play(...moves) {
    if (this.isYourTurn) this.#advance(moves);
  }

  undo() {
    if (!this.canUndo) return;
    this.thought = null;
    this.isPaused ||= this.yourSeat === null; // or the agent would move again at once
    this.#goTo(this.#steps.slice(0, this.#undoPoint));
  }

  hint() {
    if (this.isYourTurn) this.#run((signal) => this.#analyse(this.#settings.adviser, true, signal));
  }

  togglePause() {
    this.isPaused = !this.isPaused;
    if (!this.isPaused) this.step();
    this.#onChange();
  }

  step() {
    if (this.canStep) this.#advance([this.#heldMove]);
  }

  #advance(moves) {
    this.#goTo([...this.#steps, { seat: this.table.nextSeat, moves }], this.table);
  }

  #goTo(steps, tableBefore = null) {
    [this.#steps, this.#heldMove, this.isLoading] = [steps, null, true];
    this.thought &&= { ...this.thought, isCurrent: false };
    this.#run(async (signal) => {
      const moves = steps.flatMap((step) => step.moves);
      const request = { game: this.spec, seed: this.#seed, moves, viewer: this.viewer };
      const response = await call("RefereeGame", request, signal);
      signal.throwIfAborted();
      this.#seed = response.seed ?? "0";
      [this.table, this.tableBefore, this.isLoading] = [readTable(response), tableBefore, false];
      this.#onChange();
      if (!this.table.gameOver && !this.isYourTurn) await this.#letAgentMove(signal);
    });
  }

  // Whatever was under way is cancelled, so that no late answer reaches another position.
  async #run(task) {
    this.#work.abort();
    const { signal } = (this.#work = new AbortController());
    this.problem = "";
    this.#onChange();
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      this.problem = error.message;
      this.#onChange();
    }
  }

  async #letAgentMove(signal) {
    const player = this.#settings.playerAt(this.table.nextSeat);
    const answer = this.#settings.showsThinking && !this.mustHideThinking
      ? this.#analyse(player, false, signal)
      : call("ChooseMove", this.#request(player), signal);
    const pace = this.#settings.pace * (this.game.look.tempo?.(this.table) ?? 1);
    const [{ move }] = await Promise.all([answer, sleep(pace)]);
    signal.throwIfAborted();
    this.#heldMove = move.notation ?? "";
    if (this.isPaused) this.#onChange();
    else this.step();
  }

  async #analyse(player, isHint, signal) {
    const request = { ...this.#request(player), candidateCount: CANDIDATES };
    const last = await stream("AnalyzePosition", { request }, signal, ({ answer }) => {
      this.thought = { seat: this.table.nextSeat, player, answer, isHint, isCurrent: true };
      this.#onChange();
    });
    return last.answer;
  }

  // In a card game it has the mover's view and no seed. In another library's game its setup fixes
  // the deal, and the server shows an agent only its seat's observation.
  #request({ agent, level }) {
    return { game: this.spec, ...this.table.turn, agent, level, budget: this.#settings.budget };
  }
}
