// SHA-256, for daily deals and challenges. The browser's own is missing from a page on a home network.

const PRIMES = [...Array(312).keys()].filter(
  (n, _, all) => n > 1 && all.slice(2, n).every((each) => n % each),
);
const fractionBits = (/** @type {number} */ root) => Math.floor((root % 1) * 2 ** 32);
const ROUND_WORDS = PRIMES.map((prime) => fractionBits(Math.cbrt(prime)));
const FIRST_STATE = PRIMES.slice(0, 8).map((prime) => fractionBits(Math.sqrt(prime)));

/** @param {number} word @param {number[]} turns */
function turned(word, ...turns) {
  return turns.reduce((mixed, turn) => mixed ^ ((word >>> turn) | (word << (32 - turn))), 0);
}

/** The digest's first bits, 48 at most, as a number. @param {string} text @param {number} bits */
export function hashOf(text, bits) {
  const message = new TextEncoder().encode(text);
  const padded = new Uint8Array(Math.ceil((message.length + 9) / 64) * 64);
  const view = new DataView(padded.buffer);
  padded.set([...message, 0x80]);
  view.setUint32(padded.length - 4, 8 * message.length);
  let state = FIRST_STATE;
  for (let block = 0; block < padded.length; block += 64) {
    const words = Array.from({ length: 16 }, (_, place) => view.getUint32(block + 4 * place));
    let [a, b, c, d, e, f, g, h] = state;
    ROUND_WORDS.forEach((constant, round) => {
      const [early, late] = [words[round + 1], words[round + 14]];
      const spread = (turned(early, 7, 18) ^ (early >>> 3)) + (turned(late, 17, 19) ^ (late >>> 10));
      words.push((words[round] + words[round + 9] + spread) | 0);
      const first = h + turned(e, 6, 11, 25) + ((e & f) ^ (~e & g)) + constant + words[round];
      const second = turned(a, 2, 13, 22) + ((a & b) ^ (a & c) ^ (b & c));
      [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
    });
    state = [a, b, c, d, e, f, g, h].map((word, place) => (word + state[place]) >>> 0);
  }
  return Math.floor((state[0] * 2 ** 16 + (state[1] >>> 16)) / 2 ** (48 - bits));
}
