// The opponents: those on the menu, and the bot that an id stands for.

import { DATA } from "../data.js";
import { networkPolicy } from "../engine/network.js";
import { scriptedPolicy } from "../engine/strategies.js";
import { changeSettings, settings } from "../kept/settings.js";

/**
 * `players` has its id under each rule set, or is null if only the server can play it.
 * @typedef {{label: string, name: string, lagMs: number, group: string, notes: Record<string, string>, speeds: Record<string, number>,
 *   players: Record<string, string> | null}} Entry
 * @typedef {{label: string, policy: string, reflexes: import("../engine/cards.js").Reflexes, spelling: string,
 *   isCharacter: boolean}} Opponent
 */

/** @type {Entry[]} */
export const MENU = DATA.menu;
/** @type {Map<string, Opponent>} */
export const PLAYERS = new Map(Object.entries(DATA.players));
const OFFERED = JSON.stringify(
  MENU.filter(({ group }) => group === "named").map(({ label, players }) => [label, players]),
);

/** @param {string} id @param {number | null} reactionMs */
export function idAtSpeed(id, reactionMs) {
  return reactionMs === null ? id : `${PLAYERS.get(id)?.policy}@${reactionMs}ms`;
}

/** Undefined for one that only another page has. @param {string} id @returns {Opponent | undefined} */
export function opponentOf(id) {
  const [, policy, ms] = /^(.*)@(\d+)ms$/.exec(id) ?? [];
  const own = [...PLAYERS.values()].find((each) => each.policy === policy && !each.isCharacter);
  const reflexes = { ...DATA.plainReflexes, reaction_ms: Number(ms) };
  return PLAYERS.get(id) ?? (own && { ...own, reflexes, spelling: `${ms}ms` });
}

/** @param {Opponent} opponent @returns {import("../engine/match.js").Bot} */
export function botOf({ policy, reflexes }) {
  const given = DATA.policies[policy];
  return { choose: given.strategy ? scriptedPolicy(given.strategy) : networkPolicy(given), reflexes };
}

/** With its speed, and its id if the page can play it. */
export function chosenOpponent(ruleSet = settings.ruleSet) {
  const remembered =
    settings.offered === OFFERED ? MENU.find(({ label }) => label === settings.opponent) : undefined;
  const entry = remembered ?? MENU[0];
  const setMs = remembered?.players ? settings.reactionMs : null;
  const id = entry.players && idAtSpeed(entry.players[ruleSet], setMs);
  return { entry, id, setMs, reactionMs: setMs ?? entry.speeds[ruleSet] };
}

/** @param {Entry} entry @param {number | null} reactionMs */
export function chooseOpponent({ label }, reactionMs = null) {
  changeSettings({ opponent: label, offered: OFFERED, reactionMs });
  dispatchEvent(new Event("opponent"));
}
