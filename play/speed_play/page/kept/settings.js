// What the player has chosen.

import { DATA } from "../data.js";
import { IS, Shelf } from "./shelf.js";

/** Null stands for whatever the rule set or the opponent brings. */
const USUAL = {
  ruleSet: "quick",
  /** Its label, which counts only on a page with the same named players: the first may be the point of it. */
  opponent: "",
  offered: "",
  reactionMs: /** @type {number | null} */ (null),
  name: "",
  secondName: "",
  isOneTap: /** @type {boolean | null} */ (null),
  hasHighlights: true,
  isStrict: false,
  isFarSeatTurned: /** @type {boolean | null} */ (null),
  hasSound: true,
  knowsTheGame: false,
  card_back: "",
  felt: "",
  wrap: /** @type {boolean | null} */ (null),
  same_rank: /** @type {boolean | null} */ (null),
  rounds_to_win: /** @type {number | null} */ (null),
};

/** @typedef {typeof USUAL} Settings */

/** @type {Record<keyof Settings, import("./shelf.js").Check>} */
const SETTING_CHECKS = {
  ruleSet: IS.oneOf(...Object.keys(DATA.presets)),
  opponent: IS.text,
  offered: (value) => typeof value === "string",
  reactionMs: IS.orNull(IS.whole(DATA.speeds.slowest, DATA.speeds.fastest)),
  name: IS.text,
  secondName: IS.text,
  isOneTap: IS.orNull(IS.flag),
  hasHighlights: IS.flag,
  isStrict: IS.flag,
  isFarSeatTurned: IS.orNull(IS.flag),
  hasSound: IS.flag,
  knowsTheGame: IS.flag,
  card_back: IS.text,
  felt: IS.text,
  wrap: IS.orNull(IS.flag),
  same_rank: IS.orNull(IS.flag),
  rounds_to_win: IS.orNull(IS.whole(DATA.mostRounds, 1)),
};

/** A value that is not understood gives way to the usual one. @param {any} stored @returns {Settings} */
function takeSettings(stored) {
  const valid = Object.entries(SETTING_CHECKS).filter(([name, check]) => check(stored[name]));
  return { ...USUAL, ...Object.fromEntries(valid.map(([name]) => [name, stored[name]])) };
}

const settingsShelf = new Shelf("speed-page-settings", takeSettings, {});
export const settings = settingsShelf.read();

/** The screens follow the event. @param {Partial<Settings>} changes */
export function changeSettings(changes) {
  Object.assign(settings, changes);
  settingsShelf.change((stored) => Object.assign(stored, changes));
  dispatchEvent(new Event("settings"));
}

/** A study's rules are the server's alone. */
export function houseRules() {
  const { wrap, same_rank, rounds_to_win } = settings;
  const chosen = Object.entries(DATA.home === "study" ? {} : { wrap, same_rank, rounds_to_win });
  return Object.fromEntries(chosen.filter(([, value]) => value !== null));
}

/** @returns {import("../engine/cards.js").Rules} */
export function chosenRules(ruleSet = settings.ruleSet) {
  return { ...DATA.ruleSets[ruleSet], ...houseRules() };
}

/** @param {object} rules @param {string} ruleSet */
export function hasHouseRules(rules, ruleSet) {
  return Object.entries(rules).some(([name, value]) => value !== DATA.presets[ruleSet][name]);
}

/** @param {string} ruleSet */
export function isOneTap(ruleSet) {
  return settings.isOneTap ?? ruleSet === "quick";
}

/** @param {"card_back" | "felt"} setting */
export function prizeInUse(setting) {
  const own = DATA.prizes.filter((/** @type {any} */ prize) => prize.setting === setting);
  return own.find((/** @type {any} */ { name }) => name === settings[setting]) ?? own[0];
}
