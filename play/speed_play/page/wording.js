// Figures as a player reads them.

/** @param {number} ms */
export function seconds(ms) {
  return `${Number((ms / 1000).toFixed(3))}\u00a0s`;
}

/** @param {number} reactionMs */
export function speedText(reactionMs, lagMs = 0) {
  return seconds(reactionMs) + (lagMs ? ` + ${seconds(lagMs)} lag` : "");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounded down, so that 100% means no slip. @param {number[]} presses */
export function accuracy([right, wrong]) {
  return right + wrong ? `${Math.floor((100 * right) / (right + wrong))}%` : "–";
}

/** So that a right-to-left name keeps to its place in a sentence. @param {string} name */
export function setApart(name) {
  return /[\p{Script=Arabic}\p{Script=Hebrew}]/u.test(name) ? `\u2068${name}\u2069` : name;
}

/** @param {string} word */
export function capitalised(word) {
  return word[0].toUpperCase() + word.slice(1);
}
