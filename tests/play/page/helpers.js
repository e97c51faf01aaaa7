// For in_node.py: it draws in all of the page that needs no screen.

import { movesOf } from "../../../play/speed_play/page/engine/cards.js";
import { eventsOf } from "../../../play/speed_play/page/engine/clock.js";
import { Match } from "../../../play/speed_play/page/engine/match.js";
import { challengeIn, codeOf } from "../../../play/speed_play/page/local/challenge.js";
import { freshGame, LocalGame } from "../../../play/speed_play/page/local/game.js";
import { botOf, opponentOf } from "../../../play/speed_play/page/local/players.js";
import { remarksOn } from "../../../play/speed_play/page/local/remarks.js";
import { LocalRoom } from "../../../play/speed_play/page/local/room.js";
import { Cues } from "../../../play/speed_play/page/table/cues.js";
import { Guide } from "../../../play/speed_play/page/table/guide.js";
import { bestMove } from "../../../play/speed_play/page/table/hints.js";
import { panelWords } from "../../../play/speed_play/page/table/panel_words.js";

export const forTests = { challengeIn, codeOf, LocalGame, remarksOn, Cues, Guide, bestMove, panelWords };

/** Plays the presses, each a time, a seat, a slot and a pile. Gives what was thrown and what happened. */
export function played({ players, presses, end, ...deal }) {
  const match = new Match(
    deal,
    players.map((id) => id && botOf(opponentOf(id))),
  );
  const [{ game }, events] = [match, []];
  const note = (some) =>
    events.push(...some.map(({ kind, seat, move, card }) => [kind, game.now, seat, move, card]));
  const runTo = (time) => {
    while (game.now < time && game.phase !== "over") note(match.tick());
  };
  note(eventsOf(game));
  for (const [time, seat, slot, pile] of presses) {
    runTo(time);
    match.play(seat, [slot, pile]);
  }
  runTo(end);
  return { events, throws: match.throws.sort((a, b) => a[0] - b[0] || a[1] - b[1]), winner: game.winner };
}

/** A person at the page's own table, whose game is new unless `saved` is given. */
export class Person {
  heard = [];

  constructor(terms, saved = freshGame(terms)) {
    this.room = new LocalRoom(saved, (message) => this.heard.push(message));
  }

  get game() {
    return this.room.local.game;
  }

  last(type) {
    return this.heard.findLast((message) => message.type === type);
  }

  want(wish) {
    this.room.send({ type: "want", wish });
    return this;
  }

  press([slot, pile]) {
    this.room.send({ type: "press", seat: 0, slot, pile, table: 0, at: 0, held: 0 });
  }

  /** Plays a card that fits every `gapMs`, until `isDone` or the end of the game. */
  async play(gapMs = 50, isDone = () => false) {
    while (this.game.phase !== "over" && !isDone()) {
      const [move] = movesOf(this.want("play").game, 0);
      if (move) this.press(move);
      await pass(gapMs);
    }
    return this;
  }
}
