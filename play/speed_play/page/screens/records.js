// Games played and won and best times, and the file that takes them to another browser.

import { addFigures, byId, download, emptied } from "../dom.js";
import {
  allRecords,
  gamesLike,
  loadRecords,
  MOST_FILE_BYTES,
  recordsFile,
  standingOf,
} from "../kept/records.js";
import { keeping } from "../kept/shelf.js";
import { MENU } from "../local/players.js";
import { today } from "../local/terms.js";
import { placeOnLadder } from "../table/animals.js";
import { add, clockText } from "../table.js";
import { capitalised, counted, seconds } from "../wording.js";
import { openDialog } from "./dialogs.js";

/** @param {import("../kept/records.js").Standing} standing */
function standingFigures({ played, won, bestMs, fastestRoundMs }) {
  const times = [bestMs, fastestRoundMs].map((ms) => (ms < Infinity ? clockText(ms) : "–"));
  return [played.toLocaleString("en"), won.toLocaleString("en"), ...times];
}

/** @param {import("../kept/records.js").GameRecord[]} games @param {string} ruleSet @param {boolean} isSameRank */
function addTable(games, ruleSet, isSameRank) {
  const own = games.filter((game) => game.ruleSet === ruleSet && game.isSameRank === isSameRank);
  if (isSameRank && !own.length) return;
  const levels = MENU.filter(({ group }) => group === "level");
  const rows = new Map(levels.map(({ label, players }) => [players?.[ruleSet] ?? label, [label, ""]]));
  for (const { opponent, label, reactionMs } of own) {
    // A policy that was trained further has the name of the old one, and another hash.
    const isNamesake = own.some(
      (other) => other.label === label && other.opponent.split("@")[0] !== opponent.split("@")[0],
    );
    const mark = isNamesake && opponent.startsWith("policy-") ? `, #${opponent.slice(7, 11)}` : "";
    if (!rows.has(opponent))
      rows.set(opponent, [label, placeOnLadder(opponent) < 0 ? seconds(reactionMs) + mark : ""]);
  }
  const table = add(byId("standings"), "table");
  const head = add(table, "tr");
  const title = `${capitalised(ruleSet)}${isSameRank ? ", same rank" : ""}`;
  for (const caption of [title, "Played", "Won", "Best time"]) add(head, "th", "", caption);
  for (const [opponent, [label, speed]] of rows) {
    const row = add(table, "tr");
    const name = add(row, "td");
    add(name, "bdi", "", label);
    add(name, "small", "aside", ` ${speed}`);
    for (const figure of standingFigures(standingOf(gamesLike(own, { ruleSet, isSameRank, opponent }))).slice(
      0,
      3,
    ))
      add(row, "td", "", figure);
  }
}

export function openRecords(news = "") {
  const games = allRecords().filter(({ practice }) => !practice);
  const [played, won] = standingFigures(standingOf(games));
  const fastest = standingFigures(standingOf(games.filter(({ isSameRank }) => !isSameRank)))[3];
  addFigures(emptied("totals"), [
    ["Played", played],
    ["Won", won],
    ["Fastest round", fastest],
  ]);
  emptied("standings");
  for (const isSameRank of [false, true])
    for (const ruleSet of ["quick", "classic"]) addTable(games, ruleSet, isSameRank);
  byId("records-news").textContent = `${news} ${keeping.trouble}`.trim();
  openDialog("records");
}

const picker = /** @type {HTMLInputElement} */ (byId("records-file"));
byId("save-records").onclick = () => download(`speed-records-${today()}.json`, recordsFile());
byId("load-records").onclick = () => picker.click();
picker.onchange = async () => {
  const [file] = picker.files ?? [];
  try {
    if (file.size > MOST_FILE_BYTES)
      throw new Error(`it is over the limit of ${MOST_FILE_BYTES / 2 ** 20} MB`);
    const added = loadRecords(await file.text());
    openRecords(
      added ? `Added ${counted(added, "game")}.` : "That file has no game that is not here already.",
    );
  } catch (error) {
    openRecords(`Nothing was loaded from that file: ${/** @type {Error} */ (error).message}.`);
  }
  picker.value = "";
  dispatchEvent(new Event("settings"));
};
