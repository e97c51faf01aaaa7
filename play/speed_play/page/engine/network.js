// A trained policy, as in speed_agents/policies/network.py: a perceptron that takes its likeliest action.

import { bytesOf } from "../data.js";
import { isAmong } from "./cards.js";
import { actionsOf, observationOf } from "./encodings.js";

/** Each layer is a weight, row by row, and a bias: float32 in base64.
 * @typedef {{encoding: string, parts: string[], activation: string, masked: boolean, layers: string[][]}} Network */

/** @type {Record<string, (x: number) => number>} */
const ACTIVATIONS = {
  relu: (x) => Math.max(x, 0),
  tanh: Math.tanh,
  leaky_relu: (x) => Math.max(x, 0.01 * x),
  elu: (x) => (x > 0 ? x : Math.expm1(x)),
  silu: (x) => x / (1 + Math.exp(-x)),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
};

/** @param {Float32Array[]} layer @param {Float32Array} inputs */
function applyLayer([weight, bias], inputs) {
  return bias.map((start, output) => {
    const row = output * inputs.length;
    let sum = start;
    for (let input = 0; input < inputs.length; input++) sum += weight[row + input] * inputs[input];
    return sum;
  });
}

/** @param {Network} network @returns {import("./strategies.js").Policy} */
export function networkPolicy({ encoding, parts, activation, masked, layers }) {
  const [first, ...others] = layers.map((layer) =>
    layer.map((text) => new Float32Array(bytesOf(text).buffer)),
  );
  return (sight) => {
    let scores = applyLayer(first, observationOf(sight, parts));
    for (const layer of others) scores = applyLayer(layer, scores.map(ACTIVATIONS[activation]));
    const moves = actionsOf(sight, encoding);
    const isOpen = (/** @type {number} */ action) =>
      !masked || action === 0 || isAmong(sight.moves, moves[action]);
    const open = [...scores].map((score, action) => (isOpen(action) ? score : -Infinity));
    const best = Math.max(...open);
    return moves[open.findIndex((score) => score === best || Number.isNaN(score))];
  };
}
