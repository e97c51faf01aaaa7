// Finished games against the computer, and what follows from them: standings, the ladder and the streak.

import { DATA } from "../data.js";
import { changeSettings } from "./settings.js";
import { checked, IS, Shelf } from "./shelf.js";

/**
 * docs/formats/page.md describes the fields.
 * @typedef {{key: string, playedAt: string, ruleSet: string, isSameRank: boolean, opponent: string,
 *   label: string, reactionMs: number, seed: number, result: string, timeMs: number,
 *   fastestRoundMs: number | null, margin: number | null, presses: number[], practice: string,
 *   isStandard: boolean, daily: string | null}} GameRecord
 * @typedef {{played: number, won: number, bestMs: number, fastestRoundMs: number}} Standing
 */

export const MOST_FILE_BYTES = 20 * 2 ** 20;
/** @type {import("./shelf.js").Check} */
export const isDay = (value) => typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value);
/** @type {import("./shelf.js").Check} */
export const isPresses = (value) => IS.listOf(IS.whole())(value) && value.length === 2;

const RECORD_CHECKS = {
  key: IS.text,
  playedAt: IS.text,
  ruleSet: IS.oneOf(...Object.keys(DATA.presets)),
  isSameRank: IS.flag,
  opponent: IS.text,
  label: IS.text,
  reactionMs: IS.whole(),
  seed: IS.whole(),
  result: IS.oneOf("won", "lost", "draw"),
  timeMs: IS.whole(undefined, 1),
  fastestRoundMs: IS.orNull(IS.whole(undefined, 1)),
  margin: IS.orNull(IS.whole()),
  presses: isPresses,
  practice: IS.oneOf("", ...Object.keys(DATA.whyPractice)),
  isStandard: IS.flag,
  daily: IS.orNull(isDay),
};

/** `seen` has the seeds of daily deals and challenges, from the moment that they were dealt.
 * @param {any} stored @returns {{games: GameRecord[], seen: number[]}} */
function takeRecords(stored) {
  const { games, seen } = checked(stored, { games: Array.isArray, seen: IS.listOf(IS.whole()) }, "it");
  const take = (/** @type {any} */ game, /** @type {number} */ place) =>
    checked(game, RECORD_CHECKS, `game ${place + 1}`);
  return { games: games.map(take), seen };
}

const recordsShelf = new Shelf("speed-page-records", takeRecords, { games: [], seen: [] });

/** Oldest first. */
export function allRecords() {
  return recordsShelf.read().games;
}

/** A game is kept once, however often it is shown. A prize that it wins is put to use.
 * @param {GameRecord} record */
export function addRecord(record) {
  const earlier = allRecords();
  if (earlier.some(({ key }) => key === record.key)) return;
  recordsShelf.change(({ games }) => games.push(record));
  const prize = climbed([record]) > climbed(earlier) && prizeFor(climbed([record]));
  if (prize) changeSettings({ [prize.setting]: prize.name });
}

/** @param {number} seed */
export function hasSeen(seed) {
  const { games, seen } = recordsShelf.read();
  return seen.includes(seed) || games.some((game) => game.seed === seed);
}

/** @param {number} seed */
export function noteSeen(seed) {
  recordsShelf.change(({ seen }) => seen.includes(seed) || seen.push(seed));
}

export function recordsFile() {
  return recordsShelf.textOf(recordsShelf.read());
}

/** Adds the games that are not here yet, and gives their number. A bad file throws, and changes nothing.
 * @param {string} text */
export function loadRecords(text) {
  const [loaded, before] = [recordsShelf.parse(text), allRecords().length];
  recordsShelf.change((kept) => {
    const byKey = new Map([...loaded.games, ...kept.games].map((game) => [game.key, game]));
    kept.games = [...byKey.values()].sort((a, b) => Date.parse(a.playedAt) - Date.parse(b.playedAt));
    const dealt = new Set();
    for (const game of kept.games) {
      // Each of two browsers took it for the first try.
      if (dealt.has(game.seed))
        Object.assign(game, { practice: game.practice || "repeat", isStandard: false, daily: null });
      dealt.add(game.seed);
    }
    kept.seen = [...new Set([...kept.seen, ...loaded.seen])];
  });
  return allRecords().length - before;
}

/** Practice is left out. A time that nobody has set is Infinity. @param {GameRecord[]} games @returns {Standing} */
export function standingOf(games) {
  const standing = { played: 0, won: 0, bestMs: Infinity, fastestRoundMs: Infinity };
  for (const { practice, result, isStandard, timeMs, fastestRoundMs } of games) {
    if (practice) continue;
    standing.played += 1;
    standing.won += Number(result === "won");
    if (!isStandard) continue;
    if (result === "won") standing.bestMs = Math.min(standing.bestMs, timeMs);
    standing.fastestRoundMs = Math.min(standing.fastestRoundMs, fastestRoundMs ?? Infinity);
  }
  return standing;
}

/** Those whose times can be compared with such a game's.
 * @param {GameRecord[]} games @param {{ruleSet: string, isSameRank: boolean, opponent: string}} like */
export function gamesLike(games, { ruleSet, isSameRank, opponent }) {
  return games.filter(
    (game) => game.ruleSet === ruleSet && game.isSameRank === isSameRank && game.opponent === opponent,
  );
}

/** The number, from 1, of the highest rung that was beaten in a game that counts. @param {GameRecord[]} games */
export function climbed(games) {
  const beaten = new Set(
    games.filter((game) => game.isStandard && game.result === "won").map((game) => game.opponent),
  );
  return Math.max(
    ...DATA.ladder.map((/** @type {{id: string}} */ { id }, /** @type {number} */ place) =>
      beaten.has(id) ? place + 1 : 0,
    ),
    0,
  );
}

/** @param {number} rung @returns {{setting: string, name: string, label: string} | undefined} */
export function prizeFor(rung) {
  return DATA.prizes.find((/** @type {{rung: number}} */ prize) => prize.rung === rung);
}

/** The days in a row with a first try that counts, up to that one or the day before.
 * @param {GameRecord[]} games @param {string} day */
export function streakOf(games, day) {
  const days = new Set(games.filter((game) => !game.practice).map((game) => game.daily));
  const daysBefore = (/** @type {number} */ count) =>
    new Date(Date.parse(day) - count * 86_400_000).toISOString().slice(0, 10);
  const start = Number(!days.has(day));
  let count = 0;
  while (days.has(daysBefore(start + count))) count += 1;
  return count;
}
