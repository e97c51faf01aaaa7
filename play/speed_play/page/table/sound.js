// The window's sounds, as media.py has packed them.

import { bytesOf, DATA } from "../data.js";
import { settings } from "../kept/settings.js";

/** @type {AudioContext | undefined} */
let audio;
/** @type {Map<string, AudioBuffer>} */
const unpacked = new Map();

// A browser allows sound only after a tap or a key, and a phone takes that back when it sleeps.
for (const kind of ["pointerup", "keydown"]) {
  const wake = () => {
    audio ??= window.AudioContext && new AudioContext();
    audio?.resume().catch(() => {}); // With no loudspeaker, the game goes on without.
  };
  addEventListener(kind, wake, { capture: true });
}

/** @param {string} name */
export function sound(name) {
  if (!settings.hasSound || audio?.state !== "running") return;
  if (!unpacked.has(name)) {
    const { rate, peak, waves } = DATA.sounds;
    const roots = new Int8Array(bytesOf(waves[name]).buffer);
    const buffer = audio.createBuffer(1, roots.length, rate);
    buffer
      .getChannelData(0)
      .set(Float32Array.from(roots, (root) => (peak * root * Math.abs(root)) / 127 ** 2));
    unpacked.set(name, buffer);
  }
  const source = new AudioBufferSourceNode(audio, { buffer: unpacked.get(name) });
  source.connect(audio.destination);
  source.start();
}
