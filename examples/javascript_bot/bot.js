// The strategy of my_bot.py, in JavaScript. Try it: speed check examples/javascript_bot

const readline = require("node:readline");

/** @typedef {[slot: number, pile: number]} Move */
/** @typedef {{hand: (number | null)[], moves: Move[], changed_ago_ms: number[]}} View */

/**
 * Play on the pile that changed last, and then from a pair.
 * @param {View} view
 * @returns {Move | null}
 */
function choose(view) {
  /** @param {Move} move */
  const merit = ([slot, pile]) =>
    view.hand.filter((rank) => rank === view.hand[slot]).length - 10 * view.changed_ago_ms[pile];
  return view.moves.reduce((best, move) => (merit(move) > merit(best) ? move : best));
}

// Standard output is for answers alone. To see what the bot is doing, use console.error.
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  process.stdout.write(`${JSON.stringify(choose(JSON.parse(line).view))}\n`);
});
