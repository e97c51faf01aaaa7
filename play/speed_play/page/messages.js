// What a table is told, by the server or by the page's own game. It answers with `press`, `want` and `leave`.

/**
 * Seats and piles are as this page shows them: seat 0 is at the bottom.
 * @typedef {{number: number, delay: number, isUneven: boolean, frame: import("./table.js").Frame,
 *   flights: (import("./table.js").Move | null)[], winner: number | null, roundStartedAt: number,
 *   changedAt: number}} Table
 *
 * Of a press that threw no card.
 * @typedef {{seat: number, slot: number, table: number, verdict: string, lockedUntil: number}} Verdict
 *
 * `game` is null until the cards are dealt. Only the page's own game has `local`.
 * @typedef {{mode: string, ruleSet: string, rules: import("./engine/cards.js").Rules, isStrict: boolean,
 *   names: string[], reactionMs: number | null, lagMs?: number, stage: string, wish: string, game: Progress | null,
 *   friend?: {wish: string, isHere: boolean} | null, secondsLeft?: number, news?: string, isCompiling?: boolean, invitation?: Invitation | null,
 *   local?: {terms: import("./kept/games.js").Terms, practice: string, showsCards: boolean}}} Room
 * @typedef {{now: number, phase: string, presses: number[][], reactions?: (number | null)[],
 *   wasUneven?: boolean, hasFailed?: boolean}} Progress
 * @typedef {{link: string, code: string, isLocal: boolean}} Invitation
 */

export {};
