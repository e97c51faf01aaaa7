// How to play. Python has written every passage, with the rules and settings under which it is true.

import { DATA } from "../data.js";
import { byId } from "../dom.js";
import { isOneTap } from "../kept/settings.js";
import { Marks } from "../table/marks.js";
import { add, TableView } from "../table.js";
import { openDialog } from "./dialogs.js";

const tabs = [...byId("chapter-tabs").querySelectorAll("button")];
const chapters = /** @type {NodeListOf<HTMLElement>} */ (byId("help").querySelectorAll(".chapter"));

/** The table itself draws them. @param {HTMLElement} element */
function drawPicture(element) {
  const { frame, marks, labels } = DATA.pictures[`${element.dataset.picture}`];
  const view = new TableView(document.createElement("div"), add(element, "div", "felt"));
  /** @type {import("../table.js").Move[]} */
  const moves = frame.seats[0].moves;
  const pilesFor = (/** @type {number} */ slot) =>
    moves.filter((move) => move[0] === slot).map((move) => move[1]);
  view.show(frame, false);
  new Marks(view, [0]).show([{ lifted: [], isChoosing: false, isLit: true, pilesFor }], marks);
  for (const [kind, owner, slot, text] of labels) {
    const places = {
      hand: view.hands[owner][slot],
      stock: view.stocks[owner],
      side_pile: view.sides[owner],
      pile: view.piles[owner],
    };
    add(places[/** @type {keyof typeof places} */ (kind)].element, "div", "legend", text);
  }
}

/** @param {number} chosen */
function turnTo(chosen) {
  tabs.forEach((tab, place) => {
    tab.setAttribute("aria-pressed", `${place === chosen}`);
    chapters[place].hidden = place !== chosen;
  });
}

for (const [place, tab] of tabs.entries()) tab.onclick = () => turnTo(place);
turnTo(0);

/** @param {{ruleSet: string, rules: object}} terms */
export function openHelp({ ruleSet, rules }) {
  /** @type {Record<string, unknown>} */
  const inForce = { play_ahead: false, ...rules, is_one_tap: isOneTap(ruleSet) };
  for (const passage of byId("help").querySelectorAll("article")) {
    passage.hidden = Object.entries(JSON.parse(passage.dataset.when ?? "")).some(
      ([name, value]) => inForce[name] !== value,
    );
  }
  openDialog("help");
  for (const picture of byId("help").querySelectorAll(".picture:empty"))
    drawPicture(/** @type {HTMLElement} */ (picture));
}
