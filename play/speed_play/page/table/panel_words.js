// What the panel over a waiting table says, and which wishes it offers.

import { DATA } from "../data.js";
import { hasHouseRules } from "../kept/settings.js";
import { clockText } from "../table.js";
import { accuracy, capitalised, counted, seconds, setApart } from "../wording.js";
import { faceOf, moodAt, placeOnLadder, showMood } from "./animals.js";

/**
 * @import {Progress, Room, Table} from "../messages.js"
 * @typedef {{title: string, remarks?: string[], figures?: string[][], wishes?: string[][], isGood?: boolean,
 *   animal?: [face: Element, words: string] | null}} Words
 */

/** @param {Room} room @param {Table | null} table @returns {Words} */
export function panelWords(room, table) {
  const { game, friend, wish } = room;
  const name = setApart(room.names[1]);
  if (room.invitation)
    return {
      title: "Invite a friend",
      remarks: [
        room.news ?? "",
        "Send this link, or show the code. It is good for one friend. You can leave this page to send it.",
      ],
    };
  const isAsked = friend?.wish === "new" && Boolean(game) && game?.phase !== "over";
  let words = pauseWords(wish);
  if (isAsked)
    words = {
      title: `${name} asks for a new game`,
      wishes: [
        ["New game", "new"],
        ["Go on", "play"],
      ],
    };
  else if (!game || !table)
    words = {
      title: friend ? `You and ${name}` : "Ready?",
      remarks: [`${termsText(room)}.`],
      wishes: [["Start", "play"]],
    };
  else if (game.phase === "over" || (game.phase === "round_over" && wish !== "new"))
    words = resultWords(room, game, table);
  const remarks = [...(words.remarks ?? []), ...(room.news ? [room.news] : [])];
  const away = game
    ? "You go on when you are both back and ready."
    : "Stay here: the game can start when they are back on its page.";
  if (friend && !friend.isHere) remarks.push(`${name} is away. ${away}`);
  else if (friend?.wish === "wait" && wish !== "wait") remarks.push(`Waiting for ${name}…`);
  else if (friend && friend.wish !== "wait" && wish === "wait" && !isAsked) remarks.push(`${name} is ready.`);
  return { ...words, remarks, wishes: words.wishes?.filter(([, offered]) => isAsked || offered !== wish) };
}

/** @param {{ruleSet: string, rules: Room["rules"], isStrict?: boolean}} terms */
export function termsText({ ruleSet, rules, isStrict }) {
  const usual = DATA.presets[ruleSet];
  const { same_rank, wrap, rounds_to_win } = rules;
  const parts = [
    `${capitalised(ruleSet)} rules`,
    same_rank && "same rank fits",
    !wrap && "no king–ace",
    rounds_to_win !== usual.rounds_to_win && `${counted(rounds_to_win, "round")} to win`,
    hasHouseRules(
      { ...rules, same_rank: usual.same_rank, wrap: usual.wrap, rounds_to_win: usual.rounds_to_win },
      ruleSet,
    ) && "the server’s house rules",
    isStrict && "Strict",
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {string} wish @returns {Words} */
function pauseWords(wish) {
  if (wish === "new") return { title: "You asked for a new game", wishes: [["Go on with this one", "play"]] };
  return {
    title: "Paused",
    wishes:
      wish === "play"
        ? []
        : [
            ["Resume", "play"],
            ["New game", "new"],
          ],
  };
}

/** @param {Room} room @param {Progress} game @param {Table} table @returns {Words} */
function resultWords(room, game, table) {
  const [{ winner }, isAlone, names] = [table, room.mode !== "device", room.names.map(setApart)];
  const wishes = [[game.phase !== "over" ? "Next round" : room.friend ? "Rematch" : "Play again", "play"]];
  if (game.hasFailed) return { title: `${names[1]} stopped`, remarks: ["This game does not count."], wishes };
  const what = room.rules.rounds_to_win === 1 ? "" : game.phase === "over" ? " the match" : " the round";
  const title =
    winner === null ? "A draw" : isAlone && winner === 0 ? `You win${what}!` : `${names[winner]} wins${what}`;
  const remarks = winner === null ? [DATA.phrases.dead_table] : [];
  if (game.wasUneven) remarks.push("The race was uneven: a connection was too slow.");
  const place = game.phase === "over" ? placeOnLadder(room.local?.terms.opponent) : -1;
  return {
    title,
    remarks,
    animal:
      place < 0 || winner === null
        ? null
        : [showMood(faceOf(place), moodAt(table)), `“${DATA.ladder[place].lastWords[winner]}”`],
    figures: resultFigures(room, game, table),
    wishes,
    isGood: winner === 0 || (winner === 1 && !isAlone),
  };
}

/** Each belongs to what has just ended: a match has no margin, and a round no accuracy of its own.
 * @param {Room} room @param {Progress} game @param {Table} table */
function resultFigures(
  { names, rules },
  { phase, presses, reactions = [] },
  { frame, winner, roundStartedAt },
) {
  const [isOver, isMatch] = [phase === "over", rules.rounds_to_win > 1];
  const figures = [
    isOver ? ["Time", clockText(frame.now)] : ["Round time", clockText(frame.now - roundStartedAt)],
  ];
  if (winner !== null && !(isOver && isMatch))
    figures.push([
      winner === 1 && presses.length === 1 ? "Lost by" : "Won by",
      counted(frame.seats[1 - winner].left, "card"),
    ]);
  if (!isOver) return figures;
  if (isMatch) figures.push(["Rounds", frame.seats.map(({ rounds }) => rounds).join(" – ")]);
  presses.forEach((own, seat) => {
    const whose = (/** @type {string} */ what) =>
      presses.length > 1 ? `${setApart(names[seat])}: ${what}` : capitalised(what);
    figures.push([whose("accuracy"), accuracy(own)]);
    if (reactions[seat]) figures.push([whose("reaction"), seconds(Math.round(reactions[seat] / 10) * 10)]);
  });
  return figures;
}
