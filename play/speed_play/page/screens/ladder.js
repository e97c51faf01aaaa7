// The ladder: the climb as a picture, the animal that you picked, and the prizes.

import { DATA, fill } from "../data.js";
import { addButton, byId, refill } from "../dom.js";
import { allRecords, climbed, gamesLike, prizeFor, standingOf } from "../kept/records.js";
import { changeSettings, prizeInUse, settings } from "../kept/settings.js";
import { PLAYERS } from "../local/players.js";
import { ladderTerms } from "../local/terms.js";
import { showMood } from "../table/animals.js";
import { add, clockText } from "../table.js";
import { openDialog } from "./dialogs.js";
import { begin } from "./ways.js";

/** @param {number} place */
function animalName(place) {
  return PLAYERS.get(DATA.ladder[place].id)?.label;
}

/** @param {number} picked @param {number} beaten */
function drawClimb(picked, beaten) {
  byId("climb")
    .querySelectorAll("button")
    .forEach((button, place) => {
      const badge = /** @type {Element} */ (button.lastElementChild);
      badge.replaceChildren();
      if (place !== beaten) add(badge, "span", `icon icon-${place < beaten ? "check" : "lock"}`);
      showMood(button, place < beaten ? "pleased" : "calm");
      button.classList.toggle("shut", place > beaten);
      button.setAttribute("aria-pressed", `${place === picked}`);
      button.onclick = () => drawLadder(place);
    });
}

/** @param {number} picked @param {number} beaten */
function drawPrizes(picked, beaten) {
  const prizes = [...DATA.prizes].sort((a, b) => a.setting.localeCompare(b.setting));
  refill("prizes", (row) => {
    for (const prize of prizes) {
      const { setting, name, rung, label } = prize;
      const use = () => {
        if (rung <= beaten) changeSettings({ [setting]: name });
        drawLadder(rung <= beaten ? picked : rung - 1);
      };
      const button = addButton(row, ["", use], `${setting}-${name}${rung > beaten ? " shut" : ""}`);
      button.setAttribute("aria-label", label);
      button.setAttribute("aria-pressed", `${prize === prizeInUse(setting)}`);
      add(button, "div");
      if (rung > beaten) add(button, "span", "icon icon-lock");
    }
  });
}

/** @param {number} picked */
function drawLadder(picked) {
  const [games, { ruleSet }, { phrases, ladder }] = [allRecords(), settings, DATA];
  const [beaten, { id, style }] = [climbed(games), ladder[picked]];
  const { bestMs } = standingOf(gamesLike(games, { ruleSet, isSameRank: false, opponent: id }));
  const prize = picked >= beaten && prizeFor(picked + 1);
  const best = bestMs < Infinity ? fill(phrases.old_best, { time: clockText(bestMs) }) : "";
  byId("ladder-standing").textContent = `${beaten} of ${ladder.length} beaten`;
  byId("ladder-text").textContent = fill(phrases.ladder, { rules: ruleSet });
  byId("rung-name").textContent = `${picked + 1}. ${animalName(picked)}`;
  byId("rung-style").textContent = style;
  byId("rung-note").textContent = prize ? fill(phrases.prize_on_offer, { prize: prize.label }) : best;
  Object.assign(byId("play-rung"), {
    textContent:
      picked > beaten ? fill(phrases.beat_first, { name: animalName(beaten) }) : `Play ${animalName(picked)}`,
    disabled: picked > beaten,
    onclick: () => begin(() => ladderTerms(id)),
  });
  drawClimb(picked, beaten);
  drawPrizes(picked, beaten);
}

export function openLadder() {
  drawLadder(Math.min(climbed(allRecords()), DATA.ladder.length - 1));
  openDialog("ladder");
}
