// What a finished game of the page's own says and offers.

import { DATA } from "../data.js";
import { download } from "../dom.js";
import { allRecords, climbed } from "../kept/records.js";
import { settings } from "../kept/settings.js";
import { keeping } from "../kept/shelf.js";
import { chosenOpponent, PLAYERS } from "../local/players.js";
import { remarksOn } from "../local/remarks.js";
import { ladderTerms } from "../local/terms.js";
import { panel } from "../table/panel.js";
import { sound } from "../table/sound.js";
import { share } from "./sharing.js";

/**
 * @import {Button} from "../dom.js"
 * @typedef {(makeTerms: () => import("../kept/games.js").Terms) => void} Begin
 */

/** @param {string} ruleSet @param {Begin} begin @returns {Button} */
function nextRung(ruleSet, begin) {
  const beaten = climbed(allRecords());
  const { id } = DATA.ladder[Math.min(beaten, DATA.ladder.length - 1)];
  return [
    `${beaten ? "Next" : "On to the ladder"}: ${PLAYERS.get(id)?.label}`,
    () => begin(() => ladderTerms(id, ruleSet)),
  ];
}

/** The likeliest button comes first. @param {import("../local/game.js").LocalGame} local
 * @param {Begin} begin @param {() => void} newGame */
export function sequelOf(local, begin, newGame) {
  const { terms, earlierOpponents } = local.notes;
  const [record, { remarks, isTriumph }] = [local.record(), remarksOn(local)];
  if (terms.kind === "guided")
    return { remarks, buttons: DATA.ladder.length ? [nextRung(settings.ruleSet, begin)] : [] };
  if (isTriumph && !panel.words) sound("best");
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const isFree = terms.kind === "free" || terms.kind === "ladder";
  const again = isFree ? "Play again" : `Play ${chosenOpponent().entry.label}`;
  const rung = record ? climbed([record]) : 0;
  /** @type {Button[]} */
  const buttons = [
    rung > 0 && rung < DATA.ladder.length ? nextRung(terms.ruleSet, begin) : [again, newGame],
    ["Same deal", () => begin(() => ({ ...terms, isRepeat: true }))],
    ["Save replay", () => download(`speed-${stamp}.json`, local.replay())],
  ];
  if (record && !earlierOpponents.length)
    buttons.splice(record.daily ? 0 : 1, 0, ["Share", () => share(terms, record)]);
  return { buttons, isTriumph, remarks: record && keeping.trouble ? [...remarks, keeping.trouble] : remarks };
}
