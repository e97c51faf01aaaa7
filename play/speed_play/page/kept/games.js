// The games that are on a table, each under its own key, so that two tabs do not overwrite each other's.

import { DATA } from "../data.js";
import { isDay, isPresses } from "./records.js";
import { checked, IS, ownKey, Shelf } from "./shelf.js";

/**
 * What a game is played with; with `opponent` null, two people play.
 * @typedef {{kind: string, ruleSet: string, rules: import("../engine/cards.js").Rules, opponent: string | null,
 *   seed: number, isRepeat: boolean, day: string | null, toBeatMs: number | null, isStrict: boolean,
 *   names: string[]}} Terms
 * @typedef {{presses: number[], wereWrong: boolean[], lockedUntil: number}} Tries
 * @typedef {{key: string, terms: Terms, throws: import("../engine/match.js").Throw[], now: number,
 *   isOver: boolean, tries: Tries[], hadHint: boolean, earlierOpponents: string[], studiedAt: number[],
 *   fastestRoundMs: number | null}} SavedGame
 */

const MOST_GAMES = 20;
const [isTime, isPair] = [
  IS.whole(2e9),
  (/** @type {unknown} */ value) => Array.isArray(value) && value.length === 2,
];
const THROW_CHECKS = [isTime, IS.whole(1), IS.whole(4), IS.whole(1), isTime];
const RULE_CHECKS = {
  rounds_to_win: IS.whole(DATA.mostRounds, 1),
  wrap: IS.flag,
  same_rank: IS.flag,
  flip_pause_ms: isTime,
  hold_limit_ms: isTime,
  countdown: IS.flag,
  dead_table: IS.oneOf("stocks", "draw"),
};
const TERM_CHECKS = {
  kind: IS.oneOf("free", "ladder", "daily", "guided", "challenge"),
  ruleSet: IS.oneOf(...Object.keys(DATA.presets)),
  rules: (/** @type {any} */ rules) => checked(rules, RULE_CHECKS, "a game"),
  opponent: IS.orNull(IS.text),
  seed: IS.whole(),
  isRepeat: IS.flag,
  day: IS.orNull(isDay),
  toBeatMs: IS.orNull(isTime),
  isStrict: IS.flag,
  names: (/** @type {any} */ names) => isPair(names) && names.every(IS.text),
};
const TRY_CHECKS = { presses: isPresses, wereWrong: IS.listOf(IS.flag), lockedUntil: isTime };
const GAME_CHECKS = {
  key: IS.text,
  terms: (/** @type {any} */ terms) => checked(terms, TERM_CHECKS, "a game"),
  throws: IS.listOf((each) => THROW_CHECKS.every((check, place) => check(each?.[place]))),
  now: isTime,
  isOver: IS.flag,
  tries: (/** @type {any} */ tries) =>
    isPair(tries) && IS.listOf((each) => checked(each, TRY_CHECKS, "a game"))(tries),
  hadHint: IS.flag,
  earlierOpponents: IS.listOf(IS.text),
  studiedAt: IS.listOf(isTime),
  fastestRoundMs: IS.orNull(isTime),
};

/** @param {any} stored @returns {{games: SavedGame[]}} */
function takeGames(stored) {
  return checked(stored, { games: IS.listOf((game) => checked(game, GAME_CHECKS, "a game")) }, "it");
}

const gamesShelf = new Shelf("speed-page-games", takeGames, { games: [] });
export const gameOfThisTab = ownKey("speed-game");

/** The one that was played last comes first. */
export function savedGames() {
  return gamesShelf.read().games;
}

/** Of the games that are over, only the last is kept, for its result. @param {SavedGame} saved */
export function saveGame(saved) {
  gamesShelf.change((kept) => {
    kept.games = [saved, ...kept.games.filter(({ key, isOver }) => key !== saved.key && !isOver)].slice(
      0,
      MOST_GAMES,
    );
  });
}

/** @param {string} key */
export function dropGame(key) {
  gamesShelf.change((kept) => Object.assign(kept, { games: kept.games.filter((game) => game.key !== key) }));
}
