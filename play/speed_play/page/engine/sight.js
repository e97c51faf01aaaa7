// What a seat knows when it is asked, which is never in a pause or with a card in flight.

import { cardsLeft, movesOf, RANKS, rankOf, topsOf } from "./cards.js";

/** @typedef {ReturnType<typeof look>} Sight */

/** The only way from a game to a policy. Cards are given as ranks.
 * @param {import("./cards.js").Game} game @param {number} seat */
export function look(game, seat) {
  const [me, opponent] = [game.players[seat], game.players[1 - seat]];
  const hand = me.hand.map((card) => (card === null ? null : rankOf(card)));
  const held = RANKS.map((rank) => hand.filter((each) => each === rank).length);
  const { kind, move } = me.outcome ?? {};
  return {
    rules: game.rules,
    hand,
    held,
    moves: movesOf(game, seat),
    tops: topsOf(game).map((card) => rankOf(Number(card))),
    isTopMine: game.piles.map(({ by }) => by === seat),
    isTopTheirs: game.piles.map(({ by }) => by === 1 - seat),
    topAges: game.piles.map(({ at }) => game.now - at),
    seen: [...game.seen],
    unseen: RANKS.map((rank) => 4 - game.seen[rank] - held[rank]),
    cardsLeft: [me, opponent].map(cardsLeft),
    roundsWon: [me.roundsWon, opponent.roundsWon],
    reflexes: [me.reflexes, opponent.reflexes],
    sideSize: me.side.length,
    justLanded: kind === "land",
    cameBack: move && kind !== "land" && kind !== "forced" ? move : null,
    opponentLacked: [...opponent.lacked],
    opponentDrawn: opponent.drawn,
  };
}
