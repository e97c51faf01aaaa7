// The window's sounds, as the server synthesized them.

const MUTED = "speed-muted";

export class Speaker {
  isMuted = localStorage.getItem(MUTED) === "yes";
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {Map<string, AudioBuffer>} */
  #sounds = new Map();

  /** @param {string[]} names */
  constructor(names) {
    // A browser allows sound only after a tap or a key, and a phone takes that back when it sleeps.
    const wake = () => (this.#context ?? this.#load(names)).resume();
    for (const kind of ["pointerup", "keydown"]) addEventListener(kind, wake, { capture: true });
  }

  /** @param {string} name */
  play(name) {
    const buffer = this.#sounds.get(name);
    if (this.isMuted || !buffer || this.#context?.state !== "running") return;
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.start();
  }

  switch() {
    this.isMuted = !this.isMuted;
    localStorage.setItem(MUTED, this.isMuted ? "yes" : "no");
  }

  /** @param {string[]} names */
  #load(names) {
    const context = new AudioContext();
    this.#context = context;
    for (const name of names) {
      fetch(`${name}.wav`)
        .then(async (file) => this.#sounds.set(name, await context.decodeAudioData(await file.arrayBuffer())))
        .catch(() => {}); // The game goes on without it.
    }
    return context;
  }
}
