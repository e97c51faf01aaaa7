// Plays each `.replay` element of a page from the frames that it holds.

import { add, clockText, TableView } from "./table.js";

/**
 * @typedef {{seat: number, move: import("./table.js").Move, ms: number}} ThrowAhead
 * @typedef {import("./table.js").Frame & {caption: string, result: string, winner: number | null,
 *   throws?: ThrowAhead[]}} Shot
 */

const RESULT_MS = 1200;
const LONGEST_STEP_MS = 100;

class ReplayPlayer {
  #now = 0;
  #index = -1;
  #heldMs = 0;
  #isPlaying = false;
  #nextFrame = 0;

  /** @param {HTMLElement} root @param {{names: string[], notes: string[], end: number, frames: Shot[]}} game */
  constructor(root, game) {
    this.game = game;
    this.view = new TableView(add(root, "div", "bar"), add(root, "div", "felt"));
    this.view.cloth.onclick = () => this.play(!this.#isPlaying);
    this.view.showPlayers(this.game.names, this.game.notes);
    this.caption = add(root, "div", "caption");
    const controls = add(root, "div", "controls");
    const button = (
      /** @type {string} */ icon,
      /** @type {string} */ title,
      /** @type {() => void} */ onclick,
    ) => add(Object.assign(add(controls, "button"), { title, onclick }), "span", `icon icon-${icon}`);
    button("step_back", "Back", () => this.step(-1));
    this.playIcon = button("play", "Play or pause", () => this.play(!this.#isPlaying));
    button("step_forward", "Forward", () => this.step(1));
    this.timeline = Object.assign(add(controls, "input"), {
      type: "range",
      max: this.game.end,
      title: "Time",
    });
    this.timeline.oninput = () => this.seek(Number(this.timeline.value));
    add(controls, "span", "aside", clockText(this.game.end));
    this.speed = Object.assign(add(controls, "select"), { title: "Speed" });
    for (const speed of [0.1, 0.25, 0.5, 1, 2, 4]) this.speed.add(new Option(`${speed}×`, `${speed}`));
    this.speed.value = "1";
    root.tabIndex = 0;
    /** @type {Record<string, () => void>} */
    const keys = {
      " ": () => this.play(!this.#isPlaying),
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      ArrowUp: () => this.changeSpeed(1),
      ArrowDown: () => this.changeSpeed(-1),
      Home: () => this.seek(0),
      End: () => this.seek(this.game.end),
    };
    // They mean the same whichever control was clicked last. A button would act when Space comes up.
    root.onkeydown = root.onkeyup = (event) => {
      if (!(event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (event.type === "keydown") keys[event.key]();
    };
    if (root.parentNode === document.body && window.parent === window) root.focus();
    this.seek(0);
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    this.#isPlaying = isPlaying;
    this.playIcon.className = `icon icon-${isPlaying ? "pause" : "play"}`;
    cancelAnimationFrame(this.#nextFrame);
    if (!isPlaying) return;
    if (this.#now >= this.game.end) this.seek(0);
    let before = performance.now();
    const run = () => {
      const now = performance.now();
      this.#nextFrame = requestAnimationFrame(run);
      this.#advance(Math.min(now - before, LONGEST_STEP_MS) * Number(this.speed.value));
      before = now;
    };
    run();
  }

  /** @param {number} way */
  changeSpeed(way) {
    this.speed.selectedIndex = Math.max(0, Math.min(this.speed.selectedIndex + way, this.speed.length - 1));
  }

  /** To the next thing that happened, or the one before. @param {number} way */
  step(way) {
    const { frames } = this.game;
    const index = this.#index + (way < 0 && this.#now > frames[this.#index].now ? 0 : way);
    this.play(false);
    this.seek(frames[index]?.now ?? (way < 0 ? 0 : this.game.end));
  }

  /** @param {number} now */
  seek(now) {
    this.#heldMs = 0;
    this.#showFrame(this.game.frames.filter((frame) => frame.now <= now).length - 1, false);
    this.#showTime(now);
  }

  /** @param {number} ms */
  #advance(ms) {
    this.#heldMs -= ms;
    if (this.#heldMs > 0) return;
    const { frames, end } = this.game;
    let now = Math.min(this.#now + ms, end);
    while (frames[this.#index + 1]?.now <= now) {
      this.#showFrame(this.#index + 1, true);
      if (frames[this.#index].result) [now, this.#heldMs] = [frames[this.#index].now, RESULT_MS]; // It lasts a tick.
    }
    this.#showTime(now);
    if (now >= end) this.play(false);
  }

  /** @param {number} index @param {boolean} moves */
  #showFrame(index, moves) {
    const frame = this.game.frames[index];
    for (const seat of [0, 1]) {
      this.view.tell(seat, seat === (frame.winner ?? 0) ? frame.result : "", "good");
      if (!moves || frame.result) this.view.hush(seat);
      const isForced = frame.events.some((event) => event.kind === "forced" && event.seat === seat);
      if (!moves || isForced) this.view.callBack(seat);
    }
    this.#index = index;
    this.view.show(frame, moves);
    for (const { seat, move, ms } of moves ? (frame.throws ?? []) : []) {
      this.view.throwCard(seat, move, ms / Number(this.speed.value), undefined);
      // It lingers on the way, so that the card which it is aimed at is seen to land first.
      this.view.flights[seat]?.animation.effect?.updateTiming({ easing: "cubic-bezier(0.1, 0.5, 1, 0)" });
    }
    this.caption.textContent = frame.caption;
  }

  /** @param {number} now */
  #showTime(now) {
    this.#now = now;
    this.timeline.value = `${now}`;
    this.view.showTime(now);
  }
}

/** @param {HTMLElement} root */
async function setUp(root) {
  const packed = new Blob([Uint8Array.from(atob(root.dataset.game ?? ""), (char) => char.charCodeAt(0))]);
  const game = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  new ReplayPlayer(root, game);
}

// A report may hold hundreds, so each is set up when it comes into sight.
const sightings = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    sightings.unobserve(target);
    setUp(/** @type {HTMLElement} */ (target));
  }
});
for (const root of document.querySelectorAll(".speed.replay")) sightings.observe(root);
