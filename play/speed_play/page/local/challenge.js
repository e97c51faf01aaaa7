// A deal, an opponent and a time to beat, as a code of 24 letters. docs/formats/page.md has its layout.

import { DATA } from "../data.js";
import { TICK_MS } from "../engine/cards.js";
import { hasSeen } from "../kept/records.js";
import { idAtSpeed, PLAYERS } from "./players.js";
import { hashOf } from "./sha256.js";
import { dailyTerms, SEED_BITS, termsFor, today } from "./terms.js";

/** @import {Terms} from "../kept/games.js" */

const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const [CODE_VERSION, CODE_LENGTH, CHECK_BITS, LONGEST_PASTE] = [1, 24, 16, 1000];
const FIELD_BITS = {
  version: 2,
  seed: SEED_BITS,
  isClassic: 1,
  wrap: 1,
  sameRank: 1,
  rounds: 6,
  speed: 8,
  time: 18,
  tag: 19,
};

/** Stands for what has no field of its own. @param {string | null} opponent @param {Terms["rules"]} rules */
function tagOf(opponent, { flip_pause_ms, hold_limit_ms, countdown, dead_table }) {
  return hashOf([opponent, flip_pause_ms, hold_limit_ms, countdown, dead_table].join(" "), FIELD_BITS.tag);
}

/** @param {bigint} body */
function checkOf(body) {
  return BigInt(hashOf(`${body}`, CHECK_BITS));
}

/** The longest that a code holds. */
export const LONGEST_TIME_MS = (2 ** FIELD_BITS.time - 1) * TICK_MS;

/** @param {Terms} terms @param {number | null} toBeatMs */
export function codeOf({ seed, ruleSet, rules, opponent }, toBeatMs) {
  const ms = Number(/@(\d+)ms$/.exec(opponent ?? "")?.[1]);
  const isOnSlider = ms >= DATA.speeds.fastest && ms <= DATA.speeds.slowest && ms % TICK_MS === 0;
  /** @type {Record<string, number | boolean>} */
  const fields = {
    version: CODE_VERSION,
    seed,
    isClassic: ruleSet === "classic",
    wrap: rules.wrap,
    sameRank: rules.same_rank,
    rounds: rules.rounds_to_win,
    speed: isOnSlider ? ms / TICK_MS : 0,
    time: (toBeatMs ?? 0) / TICK_MS,
    tag: tagOf(opponent, rules),
  };
  const body = Object.entries(FIELD_BITS).reduce(
    (all, [name, bits]) => (all << BigInt(bits)) | BigInt(fields[name]),
    0n,
  );
  const digits = ((body << BigInt(CHECK_BITS)) | checkOf(body)).toString(32).padStart(CODE_LENGTH, "0");
  return [...digits]
    .map((digit, place) => (place && place % 6 === 0 ? "-" : "") + ALPHABET[Number.parseInt(digit, 32)])
    .join("");
}

/** The last code in the text, however it is spaced or cased. @param {string} text */
function bodyIn(text) {
  if (text.length > LONGEST_PASTE)
    throw new Error(`That is over ${LONGEST_PASTE} characters: paste only the code.`);
  const letters = [...text.normalize("NFKC").toUpperCase().replace(/O/g, "0").replace(/[IL]/g, "1")];
  const digits = letters.map((letter) => ALPHABET.indexOf(letter)).filter((digit) => digit >= 0);
  for (let start = digits.length - CODE_LENGTH; start >= 0; start--) {
    const all = digits
      .slice(start, start + CODE_LENGTH)
      .reduce((sum, digit) => 32n * sum + BigInt(digit), 0n);
    const body = all >> BigInt(CHECK_BITS);
    if (checkOf(body) === BigInt.asUintN(CHECK_BITS, all)) return body;
  }
  if (digits.length < CODE_LENGTH)
    throw new Error(`A code has ${CODE_LENGTH} letters and digits, and this has ${digits.length}.`);
  throw new Error("That code has a slip in it: check each letter.");
}

/** Throws the cause, for a player to read, if it cannot be played. @param {string} text @returns {Terms} */
export function challengeIn(text) {
  let rest = bodyIn(text);
  /** @type {Record<string, number>} */
  const fields = {};
  for (const [name, bits] of Object.entries(FIELD_BITS).reverse()) {
    fields[name] = Number(BigInt.asUintN(bits, rest));
    rest >>= BigInt(bits);
  }
  const { version, seed, isClassic, wrap, sameRank, rounds, speed, time, tag } = fields;
  if (version !== CODE_VERSION || rounds < 1 || rounds > DATA.mostRounds)
    throw new Error("That code needs a newer Speed page.");
  const [ruleSet, toBeatMs] = [isClassic ? "classic" : "quick", time * TICK_MS || null];
  for (const base of [DATA.presets[ruleSet], DATA.ruleSets[ruleSet]].filter((rules) => !rules.play_ahead)) {
    const rules = { ...base, wrap: wrap === 1, same_rank: sameRank === 1, rounds_to_win: rounds };
    const ids = [...PLAYERS].flatMap(([id, { isCharacter }]) =>
      speed && isCharacter ? [] : idAtSpeed(id, speed * TICK_MS || null),
    );
    const opponent = ids.find((id) => tagOf(id, rules) === tag);
    if (!opponent) continue;
    const terms = termsFor(opponent, { kind: "challenge", ruleSet, rules, seed, isRepeat: hasSeen(seed) });
    // A daily deal is not shown before the try that counts. A friend to the east may be up to two dates ahead.
    const daily = [0, 1, 2]
      .map((days) => dailyTerms(today(days)))
      .find((each) => codeOf(each, null) === codeOf(terms, null));
    return { ...(daily ?? terms), toBeatMs };
  }
  throw new Error(
    "That challenge has an opponent or rules that this page lacks. Ask your friend for their page.",
  );
}
