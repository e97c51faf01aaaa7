// One game that the page runs itself, and what it leaves behind. It knows no timer and no screen.

import { DATA } from "../data.js";
import { BOTH, CARDS, cardsLeft, isRunning, movesOf, TICK_MS, topsOf } from "../engine/cards.js";
import { Match } from "../engine/match.js";
import { hasHouseRules } from "../kept/settings.js";
import { botOf, opponentOf } from "./players.js";
import { isMashing, PressJudge } from "./presses.js";
import { isFirstDailyTry, randomSeed } from "./terms.js";

/** @import {SavedGame, Terms} from "../kept/games.js" */

/** @param {Terms} terms @returns {SavedGame} */
export function freshGame(terms) {
  const tries = BOTH.map(() => ({ presses: [0, 0], wereWrong: [], lockedUntil: 0 }));
  const unaided = { hadHint: false, earlierOpponents: [], studiedAt: [] };
  return {
    key: randomSeed().toString(36),
    terms,
    throws: [],
    now: 0,
    isOver: false,
    tries,
    ...unaided,
    fastestRoundMs: null,
  };
}

export class LocalGame {
  /** @param {SavedGame} saved */
  constructor(saved) {
    const { terms, throws, now } = saved;
    this.notes = saved;
    this.opponent = terms.opponent === null ? null : opponentOf(terms.opponent);
    if (this.opponent === undefined) throw new Error("only another page has this opponent");
    const deck = terms.kind === "guided" ? DATA.guide.deck : null;
    this.match = new Match({ ...terms, deck, throws, now }, [null, this.opponent && botOf(this.opponent)]);
    this.game = this.match.game;
    this.people = this.opponent ? [0] : BOTH;
    this.judges = this.people.map((seat) => new PressJudge(seat, saved.tries[seat]));
  }

  /** @returns {SavedGame} */
  get saved() {
    return {
      ...this.notes,
      throws: this.match.throws,
      now: this.game.now,
      isOver: this.game.phase === "over",
    };
  }

  get names() {
    const [near, far] = this.notes.terms.names;
    return this.opponent ? [near || "You", this.opponent.label] : [near || "Player 1", far || "Player 2"];
  }

  /** Why it counts for nothing. Mashing is judged on the whole game, so only at its end. */
  get practice() {
    const { terms, earlierOpponents, hadHint, studiedAt, tries } = this.notes;
    const reasons = {
      repeat: terms.isRepeat,
      level: earlierOpponents.length > 0,
      hints: hadHint,
      pauses: studiedAt.length > DATA.presses.freePauses,
      mashing: this.game.phase === "over" && isMashing(tries[0].presses),
    };
    const isJudged = this.opponent && terms.kind !== "guided";
    return Object.entries(reasons).find(([, holds]) => holds && isJudged)?.[0] ?? "";
  }

  /** Same rank has best times of its own. */
  get whyNoBestTime() {
    const { rules, ruleSet, kind } = this.notes.terms;
    if (hasHouseRules({ ...rules, same_rank: false }, ruleSet)) return "house rules";
    return kind === "challenge" ? "a chosen deal" : "";
  }

  tick() {
    const { game, notes } = this;
    const [before, events] = [this.people.map((seat) => movesOf(game, seat)), this.match.tick()];
    for (const seat of this.people) this.judges[seat].follow(before[seat], events, game.now);
    if (!isRunning(game) && game.winner === 0) {
      notes.fastestRoundMs = Math.min(notes.fastestRoundMs ?? Infinity, game.now - game.roundStartedAt);
    }
    return events;
  }

  /** Only a card that fits is thrown. @param {{seat: number, slot: number, pile: number | null, held: number}} press */
  press({ seat, slot, pile, held }) {
    const [{ game }, judge] = [this, this.judges[seat]];
    const { hand, flight } = game.players[seat];
    if (!isRunning(game) || flight || hand[slot] === null || game.now < judge.tries.lockedUntil)
      return "void";
    const verdict = judge.judge(movesOf(game, seat), { slot, pile, heldMs: held }, game.now);
    if (verdict === "right") this.match.play(seat, [slot, Number(pile)]);
    if (verdict === "wrong" && this.notes.terms.isStrict) judge.lock(game.now);
    return verdict;
  }

  /** With no card to play there is nothing to study. */
  notePause() {
    const { studiedAt } = this.notes;
    if (movesOf(this.game, 0).length && !studiedAt.includes(this.game.now)) studiedAt.push(this.game.now);
  }

  /** @param {string} id */
  changeOpponent(id) {
    const opponent = opponentOf(id);
    if (!opponent || id === this.notes.terms.opponent) return;
    this.notes.earlierOpponents.push(this.names[1]);
    this.opponent = opponent;
    this.match.seatBot(1, botOf(opponent));
    this.notes.terms = { ...this.notes.terms, opponent: id };
  }

  /** As painter/html/frames.py has it, without a bot's cards.
   * @param {import("../engine/cards.js").GameEvent[]} events @returns {import("../table.js").Frame} */
  frameOf(events) {
    const { game, people } = this;
    return {
      now: game.now,
      phase: game.phase,
      tops: topsOf(game),
      sizes: game.piles.map(({ cards }) => cards.length),
      flipAt: game.flipAt,
      flipPause: game.rules.flip_pause_ms,
      counts: game.rules.countdown,
      isMatch: game.rules.rounds_to_win > 1,
      seats: game.players.map((player, seat) => ({
        hand: player.hand.map((card) => (people.includes(seat) || card === null ? card : CARDS)),
        moves: people.includes(seat) ? movesOf(game, seat) : [],
        stock: player.stock.length,
        side: player.side.length,
        left: cardsLeft(player),
        rounds: player.roundsWon,
      })),
      events: events
        .filter(({ kind, seat }) => kind !== "called_back" || people.includes(Number(seat)))
        .map(({ kind, seat, move }) => ({ kind, seat, move })),
    };
  }

  /** Only a finished game against the computer has one. @returns {import("../kept/records.js").GameRecord | null} */
  record() {
    const { game, opponent, practice } = this;
    const { key, terms, fastestRoundMs, tries } = this.notes;
    if (!opponent || game.phase !== "over" || terms.kind === "guided") return null;
    return {
      key,
      playedAt: new Date().toISOString(),
      ruleSet: terms.ruleSet,
      isSameRank: terms.rules.same_rank,
      opponent: `${terms.opponent}`,
      label: opponent.label,
      reactionMs: Math.round(opponent.reflexes.reaction_ms),
      seed: terms.seed,
      result: game.winner === null ? "draw" : game.winner === 0 ? "won" : "lost",
      timeMs: game.now,
      fastestRoundMs,
      margin: game.winner === null ? null : cardsLeft(game.players[1 - game.winner]),
      presses: tries[0].presses,
      practice,
      isStandard: !practice && !this.whyNoBestTime,
      daily: isFirstDailyTry(terms) ? terms.day : null,
    };
  }

  /** The file that `speed replay` opens. */
  replay() {
    const { game, opponent } = this;
    const names = [this.names[0], [...this.notes.earlierOpponents.slice(-8), this.names[1]].join(", then ")];
    const { rules, seed, kind } = this.notes.terms;
    const isOver = game.phase === "over";
    return JSON.stringify({
      ...DATA.replayHeader,
      rules,
      tick_ms: TICK_MS,
      deal: { seed, game: 0, episode: 0, deck: kind === "guided" ? DATA.guide.deck : null },
      players: names.map((name, seat) => ({ name, reflexes: seat ? (opponent?.spelling ?? null) : null })),
      end_ms: game.now,
      ending: !isOver ? "unfinished" : game.winner === null ? "drawn" : "won",
      winner: isOver ? game.winner : null,
      throws: [...this.match.throws].sort((a, b) => a[0] - b[0] || a[1] - b[1]),
    });
  }
}
