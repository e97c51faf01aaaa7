// Choosing any opponent, at any speed.

import { DATA } from "../data.js";
import { addChoice, byId, refill } from "../dom.js";
import { chooseOpponent, chosenOpponent, MENU } from "../local/players.js";
import { add } from "../table.js";
import { seconds } from "../wording.js";

const slider = /** @type {HTMLInputElement} */ (byId("speed"));
const GROUPS = { named: "On this page", level: "Levels", strong: "Strong players" };

/** Slowest first. Each stop is about a tenth faster, which is worth the same at any speed. */
const STOPS = [DATA.speeds.slowest];
while (STOPS[STOPS.length - 1] > DATA.speeds.fastest) {
  const last = STOPS[STOPS.length - 1];
  STOPS.push(last - DATA.speeds.step * (last > 1000 ? 10 : last > 400 ? 5 : last > 200 ? 2 : 1));
}

slider.max = `${STOPS.length - 1}`;
slider.oninput = () => chooseOpponent(chosenOpponent().entry, STOPS[Number(slider.value)]);
byId("own-speed").onclick = () => chooseOpponent(chosenOpponent().entry);

/** A speed that is set holds for whoever is picked next. @param {string} ruleSet */
export function drawOpponents(ruleSet) {
  const { entry: chosen, setMs, reactionMs } = chosenOpponent(ruleSet);
  byId("speed-text").textContent = seconds(reactionMs);
  byId("own-speed").hidden = setMs === null;
  byId("fixed-speed").hidden = chosen.players !== null;
  slider.disabled = chosen.players === null;
  slider.value = `${Math.max(STOPS.filter((ms) => ms >= reactionMs).length - 1, 0)}`;
  slider.setAttribute("aria-valuetext", seconds(reactionMs));
  refill("opponent-list", (list) => {
    for (const [group, caption] of Object.entries(GROUPS)) {
      const entries = MENU.filter((entry) => entry.group === group);
      const shared =
        group === "strong" && setMs === null ? `, all at ${seconds(entries[0].speeds[ruleSet])}` : "";
      if (entries.length) add(list, "h3", "", caption + shared);
      for (const entry of entries) {
        const row = addChoice(
          list,
          [entry.label, () => chooseOpponent(entry, setMs)],
          entry.notes[ruleSet],
          entry === chosen,
        );
        if (group !== "strong" && setMs === null) add(row, "span", "aside", seconds(entry.speeds[ruleSet]));
      }
    }
  });
}
