// The daily deal and a friend's challenge: each is offered before its cards are shown.

import { DATA, fill } from "../data.js";
import { byId } from "../dom.js";
import { savedGames } from "../kept/games.js";
import { allRecords, streakOf } from "../kept/records.js";
import { challengeIn } from "../local/challenge.js";
import { PLAYERS } from "../local/players.js";
import { dailyLine } from "../local/remarks.js";
import { dailyTerms, today } from "../local/terms.js";
import { clockText } from "../table.js";
import { ask, closeDialogs, openDialog } from "./dialogs.js";
import { challengeText, share } from "./sharing.js";
import { begin, goOnWith } from "./ways.js";

/** Says whether the one try at that deal is unfinished. @param {string} title @param {number} seed */
function offerResuming(title, seed) {
  const saved = savedGames().find(({ terms, isOver }) => terms.seed === seed && !terms.isRepeat && !isOver);
  if (saved) ask(title, "Your try is under way.", [["Resume", () => goOnWith(saved)], ["Not now"]]);
  return saved !== undefined;
}

export function offerDailyDeal() {
  const [day, games, { phrases, daily }] = [today(), allRecords(), DATA];
  const [terms, days, record] = [
    dailyTerms(day),
    streakOf(games, day),
    games.find((game) => game.daily === day),
  ];
  if (offerResuming("Daily deal", terms.seed)) return;
  const play = () => begin(() => dailyTerms(day));
  /** @type {(text: string, answers: Parameters<typeof ask>[2]) => void} */
  const offer = (text, answers) =>
    ask("Daily deal", days > 1 ? `${text} ${fill(phrases.daily_streak, { days })}` : text, answers);
  if (record) {
    offer(fill(phrases.daily_tomorrow, { result: dailyLine(record) }), [
      ["Share", () => share(terms, record)],
      ["Practise", play],
      ["Close"],
    ]);
  } else if (terms.isRepeat) offer(phrases.daily_used, [["Practise", play], ["Close"]]);
  else
    offer(fill(phrases.daily_offer, { opponent: PLAYERS.get(daily.opponent)?.label, rules: daily.ruleSet }), [
      ["Play", play],
      ["Not now"],
    ]);
}

/** A code that cannot be played is shown with the reason, to be put right. @param {string} text */
export function offerChallenge(text) {
  try {
    const terms = challengeIn(text);
    const lines = [
      terms.toBeatMs ? `Win this deal in less than ${clockText(terms.toBeatMs)}.` : "Can you win this deal?",
      `You play ${challengeText(terms)}`,
      terms.day && `It is the daily deal of ${terms.day}.`,
      terms.isRepeat ? "You have seen it, so it is practice." : "Only your first try counts.",
    ];
    closeDialogs();
    if (offerResuming("A challenge", terms.seed)) return;
    const play = () => begin(() => challengeIn(text));
    ask("A challenge", lines.filter(Boolean).join(" "), [
      [terms.isRepeat ? "Practise" : "Play", play],
      ["Not now"],
    ]);
  } catch (error) {
    askForCode(text, /** @type {Error} */ (error).message);
  }
}

export function askForCode(text = "", complaint = "") {
  const field = /** @type {HTMLInputElement} */ (byId("code"));
  field.value = text;
  byId("code-complaint").textContent = complaint;
  byId("code-form").onsubmit = (event) => {
    event.preventDefault();
    offerChallenge(field.value);
  };
  openDialog("entering");
  field.focus();
}
