// What a finished game means for the player's records, as window/table/result.py says it.

import { DATA, fill } from "../data.js";
import { allRecords, climbed, gamesLike, prizeFor, standingOf, streakOf } from "../kept/records.js";
import { clockText } from "../table.js";
import { accuracy, counted, seconds } from "../wording.js";

/** @import {GameRecord} from "../kept/records.js" */

/** A triumph is a new best time, a new rung or a challenge met. @param {import("./game.js").LocalGame} local */
export function remarksOn({ notes, whyNoBestTime }) {
  const { phrases } = DATA;
  const games = allRecords();
  const place = games.findIndex(({ key }) => key === notes.key);
  if (place < 0)
    return { remarks: notes.terms.kind === "guided" ? [DATA.guide.lines.done] : [], isTriumph: false };
  const [record, earlier] = [games[place], games.slice(0, place)];
  if (record.practice)
    return {
      remarks: [fill(phrases.practice, { why: DATA.whyPractice[record.practice] })],
      isTriumph: false,
    };
  const { toBeatMs } = notes.terms;
  const hasBeaten = toBeatMs !== null && record.result === "won" && record.timeMs < toBeatMs;
  const remarks = toBeatMs === null ? [] : [againstTheTime(record, toBeatMs)];
  const ending = (/** @type {string} */ remark, isTriumph = hasBeaten) => ({
    remarks: [...remarks, remark],
    isTriumph,
  });
  if (record.daily) {
    const days = streakOf([...earlier, record], record.daily);
    remarks.push(fill(days > 1 ? phrases.daily_done_again : phrases.daily_done, { days }));
  }
  if (record.result !== "won" || (whyNoBestTime && toBeatMs !== null))
    return { remarks, isTriumph: hasBeaten };
  if (whyNoBestTime) return ending(fill(phrases.no_best_time, { why: whyNoBestTime }));
  const [rung, rungs] = [climbed([record]), DATA.ladder.length];
  if (rung > climbed(earlier)) {
    const news = fill(rung < rungs ? phrases.new_rung : phrases.top_rung, { rung, rungs });
    const prize = prizeFor(rung);
    return ending(prize ? `${news} ${fill(phrases.prize, { prize: prize.label })}` : news, true);
  }
  const { bestMs } = standingOf(gamesLike(earlier, record));
  return record.timeMs < bestMs
    ? ending(phrases.new_best, true)
    : ending(fill(phrases.old_best, { time: clockText(bestMs) }));
}

/** @param {GameRecord} record @param {number} toBeatMs */
function againstTheTime({ result, timeMs }, toBeatMs) {
  const [time, gap] = [clockText(toBeatMs), seconds(Math.abs(timeMs - toBeatMs))];
  if (result !== "won") return `The time to beat was ${time}, and it takes a win.`;
  if (timeMs === toBeatMs) return `You matched ${time} exactly.`;
  return timeMs < toBeatMs ? `You beat ${time} by ${gap}!` : `You missed ${time} by ${gap}.`;
}

/** @param {GameRecord} record */
export function endingOf({ result, margin }) {
  return result === "draw" ? "a draw" : `${result} by ${counted(margin ?? 0, "card")}`;
}

/** As coach/daily.py has it. @param {GameRecord} record */
export function dailyLine(record) {
  const { daily, timeMs, presses, practice } = record;
  const line = fill(DATA.phrases.daily_result, {
    day: daily,
    ending: endingOf(record),
    time: clockText(timeMs),
  });
  return `${line}${presses.some(Boolean) ? `, accuracy ${accuracy(presses)}` : ""}${practice ? " (practice)" : ""}`;
}
