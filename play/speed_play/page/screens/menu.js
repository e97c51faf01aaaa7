// The title, which is also the menu that opens over a game.

import { DATA } from "../data.js";
import { addChoice, byId, refill } from "../dom.js";
import { changeSettings, chosenRules, hasHouseRules, settings } from "../kept/settings.js";
import { keeping } from "../kept/shelf.js";
import { chooseOpponent, chosenOpponent, MENU } from "../local/players.js";
import { dailyTerms } from "../local/terms.js";
import { add, paint } from "../table.js";
import { capitalised, seconds, setApart, speedText } from "../wording.js";
import { seat } from "./ways.js";

DATA.fan.forEach((/** @type {number} */ face, /** @type {number} */ place) => {
  const card = add(byId("fan"), "div", "card fanned");
  card.style.setProperty("--place", `${place - 2}`);
  paint(card, face);
});

/** @param {number} rounds */
function lengthText(rounds) {
  return rounds === 1 ? "One round" : rounds === 2 ? "Best of three" : `First to ${rounds}`;
}

export function drawMenu() {
  const [chosen, canResume] = [chosenOpponent(), Boolean(seat?.hasAWayBack)];
  const house = hasHouseRules({ ...chosenRules(), same_rank: false }, settings.ruleSet)
    ? ", with house rules"
    : "";
  byId("rules-caption").textContent = `Rules${canResume ? " for the next game" : ""}${house}`;
  const taps = settings.isOneTap === null ? DATA.phrases[`${settings.ruleSet}_taps`] : "";
  byId("rules-text").textContent = `${DATA.phrases[settings.ruleSet]} ${taps}`;
  refill("rule-sets", (row) => {
    for (const ruleSet of ["quick", "classic"]) {
      const note = lengthText(chosenRules(ruleSet).rounds_to_win);
      addChoice(
        row,
        [capitalised(ruleSet), () => changeSettings({ ruleSet })],
        note,
        ruleSet === settings.ruleSet,
      );
    }
  });
  for (const group of ["named", "level"]) {
    refill(`${group}-opponents`, (row) => {
      for (const entry of MENU.filter((each) => each.group === group)) {
        const isChosen = entry === chosen.entry && chosen.setMs === null;
        addChoice(
          row,
          [entry.label, () => chooseOpponent(entry)],
          speedText(entry.speeds[settings.ruleSet], entry.lagMs),
          isChosen,
        );
      }
    });
  }
  const isOther = chosen.entry.group === "strong" || chosen.setMs !== null;
  byId("other-opponent").textContent = isOther
    ? `${chosen.entry.name} at ${seconds(chosen.reactionMs)}`
    : "More opponents and speeds";
  byId("more-opponents").classList.toggle("picked", isOther);
  const isWithFriend = seat?.room?.mode === "friend";
  const other = seat?.room?.friend ? `Back to ${setApart(seat.room.names[1])}` : "Back to your invitation";
  byId("resuming").textContent = isWithFriend ? other : "Resume";
  byId("instead").textContent = isWithFriend ? `Play ${chosen.entry.name}` : "New game";
  byId("trouble").textContent = keeping.trouble;
  const { classList } = byId("menu");
  classList.toggle("can-resume", canResume);
  classList.toggle("is-new", !settings.knowsTheGame);
  classList.toggle("had-daily", dailyTerms().isRepeat);
}
