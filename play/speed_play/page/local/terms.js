// What a game is played with, for each way of starting one, as in window/game_options.py.

import { DATA, fill } from "../data.js";
import { hasSeen } from "../kept/records.js";
import { chosenRules, settings } from "../kept/settings.js";
import { hashOf } from "./sha256.js";

/** @import {Terms} from "../kept/games.js" */

export const SEED_BITS = 48;

export function randomSeed() {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return (high % 2 ** (SEED_BITS - 32)) * 2 ** 32 + low;
}

/** On the present settings, but for what is given. @param {string | null} opponent @param {Partial<Terms>} given
 * @returns {Terms} */
export function termsFor(opponent, given = {}) {
  const { ruleSet, isStrict, name, secondName } = settings;
  const fresh = { kind: "free", seed: randomSeed(), isRepeat: false, day: null, toBeatMs: null };
  return {
    ...fresh,
    ruleSet,
    rules: chosenRules(),
    opponent,
    isStrict,
    names: [name.trim(), secondName.trim()],
    ...given,
  };
}

/** @param {string} rung */
export function ladderTerms(rung, ruleSet = settings.ruleSet) {
  return termsFor(rung, { kind: "ladder", ruleSet, rules: DATA.presets[ruleSet] });
}

/** By the device's own calendar. */
export function today(daysLater = 0) {
  const now = new Date();
  now.setDate(now.getDate() + daysLater);
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function dailyTerms(day = today()) {
  const { ruleSet, opponent, seedText } = DATA.daily;
  const seed = hashOf(fill(seedText, { day }), SEED_BITS);
  return termsFor(opponent, {
    kind: "daily",
    ruleSet,
    rules: DATA.presets[ruleSet],
    seed,
    day,
    isRepeat: hasSeen(seed),
  });
}

export function guidedTerms() {
  const { opponent, rules } = DATA.guide;
  return termsFor(opponent, { kind: "guided", ruleSet: "quick", rules, seed: 0, isStrict: false });
}

/** @param {Terms} terms */
export function isFirstDailyTry({ day, isRepeat }) {
  return day !== null && !isRepeat;
}

/** @param {Terms} terms */
export function canChangeOpponent({ opponent, kind, isRepeat }) {
  return opponent !== null && kind === "free" && !isRepeat;
}
