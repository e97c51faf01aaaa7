// Draws frames of a table, for the game's page and for replays. It knows no rule.

/**
 * @typedef {[slot: number, pile: number]} Move
 * @typedef {{hand: (number | null)[], moves: Move[], stock: number, side: number, left: number,
 *   rounds: number}} Seat
 * @typedef {{kind: string, seat: number | null, move: Move | null, isAhead?: boolean}} Happening
 * @typedef {{now: number, phase: string, tops: (number | null)[], sizes: number[], flipAt: number | null,
 *   flipPause: number, counts: boolean, isMatch: boolean, seats: Seat[], events: Happening[]}} Frame
 */

export const SEATS = [0, 1];
const SLOTS = [0, 1, 2, 3, 4];
const [BACK, SHEET_COLUMNS, CARDS_AT_DEAL, LAST_CARDS] = [52, 9, 20, 3];
const [FLY_MS, DRAW_MS, RETURN_MS, THREE_MS, CALLOUT_MS, NEWS_MS] = [150, 170, 240, 400, 700, 1600];
const FRAME_MS = 16;
const RANK_WORDS = "ace 2 3 4 5 6 7 8 9 10 jack queen king".split(" ");
const SUITS = ["clubs", "diamonds", "hearts", "spades"];
/** @type {Record<string, string>} */
const NEWS = { reshuffle: "Reshuffle: fresh side piles", stock_flip: "Dead table: a flip from the stocks" };
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag @param {string} classes
 */
export function add(parent, tag, classes = "", text = "") {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { className: classes, textContent: text }),
  );
}

/** @param {number} ms */
export function clockText(ms) {
  const tenths = Math.floor(ms / 100);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @param {Element} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {HTMLElement} element @param {number | null} card */
export function paint(element, card) {
  element.hidden = card === null;
  if (card === null || element.dataset.card === `${card}`) return;
  element.dataset.card = `${card}`;
  element.style.setProperty("--column", `${card % SHEET_COLUMNS}`);
  element.style.setProperty("--line", `${Math.floor(card / SHEET_COLUMNS)}`);
  element.setAttribute("role", "img");
  const name = card === BACK ? "a card" : `${RANK_WORDS[card % 13]} of ${SUITS[Math.floor(card / 13)]}`;
  element.setAttribute("aria-label", name);
}

/** @param {DOMRect} rect */
export function middleOf(rect) {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

/** A spot on the table, with the card that lies there. */
class Place {
  /** @param {Element} cloth @param {string} classes */
  constructor(cloth, classes) {
    this.element = add(cloth, "div", `place well ${classes}`);
    this.card = add(this.element, "div", "card");
    this.label = add(this.element, "div");
    this.card.hidden = true;
  }

  get rect() {
    return this.element.getBoundingClientRect();
  }

  /** Bring a card here. It is a frame along at once. @param {DOMRect} from @param {number} ms */
  glide(from, ms, card = this.card, delay = -FRAME_MS) {
    for (const animation of card.getAnimations()) animation.cancel();
    const [start, end] = [middleOf(from), middleOf(this.rect)];
    const transform = `translate(${start.x - end.x}px, ${start.y - end.y}px) scale(${from.width / this.rect.width})`;
    const duration = reducedMotion.matches ? 0 : ms;
    const timing = { duration, delay, easing: "cubic-bezier(0.25, 0.7, 0.4, 1)" };
    return card.animate({ transform: [transform, "none"] }, { ...timing, fill: "backwards" });
  }

  /** A card of its own that flies here. @param {number | null} face @param {DOMRect} from @param {number} ms */
  receive(face, from, ms, delay = -FRAME_MS) {
    const card = add(this.element, "div", "card flying");
    paint(card, face);
    return { card, animation: this.glide(from, ms, card, delay) };
  }

  /** @param {number} count */
  showStack(count) {
    paint(this.card, count ? BACK : null);
    this.element.classList.toggle("deep", count > 1);
    this.label.className = "pill";
    write(this.label, `${count}`);
  }
}

/** @typedef {ReturnType<Place["receive"]>} Trip */

/** Both players' cards left, the time and the rounds won. */
class Score {
  /** @param {Element} parent */
  constructor(parent) {
    const score = add(parent, "div", "score");
    const parts = ["standing", "timer", "standing standing-1"].map((classes) => add(score, "div", classes));
    this.clock = add(parts[1], "div", "", clockText(0));
    this.rounds = add(parts[1], "div", "rounds");
    this.seats = [parts[0], parts[2]].map((part) => ({
      who: add(part, "bdi", "who"),
      left: add(part, "div", "left"),
      track: add(part, "div", "track"),
    }));
  }

  /** @param {Frame} frame */
  show({ seats, isMatch }) {
    write(this.rounds, isMatch ? `Rounds ${seats[0].rounds} – ${seats[1].rounds}` : "");
    this.seats.forEach(({ left, track }, seat) => {
      write(left, `${seats[seat].left}`);
      track.style.setProperty("--share", `${(100 * seats[seat].left) / CARDS_AT_DEAL}%`);
    });
  }
}

/** Seat 0 is at the bottom. */
export class TableView {
  /** @type {Frame | null} */
  frame = null;
  /** Each seat's card that has left its hand, and has yet to count. @type {(Trip & {slot: number, pile: number} | null)[]} */
  flights = [null, null];
  /** The cards that count already, and whose pictures are catching up. @type {(Trip | null)[]} */
  #landings = [null, null];
  #flippedAt = -Infinity;
  #messageTimers = [0, 0];
  #lastingWords = SEATS.map(() => ({ text: "", tone: "" }));

  /** @param {Element} bar @param {Element} felt */
  constructor(bar, felt) {
    const cloth = add(felt, "div", "cloth");
    const far = (/** @type {number} */ seat) => (seat ? " far" : "");
    this.cloth = cloth;
    this.score = new Score(bar);
    this.stocks = SEATS.map((seat) => new Place(cloth, `stack stock-${seat}${far(seat)}`));
    this.sides = SEATS.map((seat) => new Place(cloth, `stack side side-${seat}${far(seat)}`));
    this.hands = SEATS.map((seat) =>
      SLOTS.map((slot) => new Place(cloth, `hand-${seat}-${slot}${far(seat)}`)),
    );
    this.piles = SEATS.map((pile) => new Place(cloth, `pile pile-${pile}`));
    this.plates = SEATS.map((seat) => add(cloth, "div", `place plate plate-${seat}${far(seat)}`));
    this.messages = SEATS.map((seat) =>
      add(add(cloth, "div", `place message message-${seat}${far(seat)}`), "div", "pill"),
    );
    this.disc = add(cloth, "div", "place disc");
    this.count = add(this.disc, "div");
    this.disc.hidden = true;
    this.#measure();
    new ResizeObserver(() => this.#measure()).observe(cloth);
  }

  #measure() {
    const { clientWidth: width, clientHeight: height, style, classList } = this.cloth;
    style.setProperty("--cloth-width", `${width}px`);
    style.setProperty("--cloth-height", `${height}px`);
    const threshold = getComputedStyle(this.cloth).getPropertyValue("--upright-below");
    classList.toggle("upright", width / height <= Number(threshold));
  }

  /** @param {string[]} names @param {string[]} notes */
  showPlayers(names, notes) {
    for (const seat of SEATS) {
      write(this.score.seats[seat].who, names[seat]);
      this.plates[seat].replaceChildren();
      add(this.plates[seat], "bdi", "who", names[seat]);
      add(this.plates[seat], "div", "aside", notes[seat]);
    }
  }

  /** With `moves`, the frame follows the last one, and its events set cards moving. @param {Frame} frame */
  show(frame, moves = true) {
    this.frame = frame;
    this.score.show(frame);
    for (const seat of SEATS) this.#showSeat(seat, frame.seats[seat]);
    this.piles.forEach((place, pile) => {
      if (place.card.dataset.card !== `${frame.tops[pile]}` || !moves) this.#landings[pile]?.card.remove();
      paint(place.card, frame.tops[pile]);
      place.element.classList.toggle("deep", frame.sizes[pile] > 1);
      place.element.classList.toggle("deeper", frame.sizes[pile] > 2);
    });
    if (moves) for (const event of frame.events) this.#follow(event, frame);
    else this.#flippedAt = -Infinity;
    this.showTime(frame.now);
  }

  /** The clock and the wait for a flip. Gives the number being counted, or 0. @param {number} now */
  showTime(now) {
    if (!this.frame) return 0;
    const { flipAt, flipPause, counts } = this.frame;
    const waited = flipAt === null ? 0 : Math.min(1 - (flipAt - now) / Math.max(flipPause, 1), 1);
    const isThree = counts && now - this.#flippedAt < THREE_MS;
    const count = isThree ? 3 : counts && flipAt !== null ? (waited < 0.5 ? 1 : 2) : 0;
    write(this.score.clock, clockText(now));
    write(this.count, count ? `${count}` : "");
    this.count.className = count ? "" : "icon icon-flip";
    this.disc.hidden = flipAt === null && !isThree;
    this.disc.classList.toggle("three", isThree);
    this.disc.style.setProperty("--share", `${100 * waited}%`);
    return count;
  }

  /** The card leaves now, and stays on the pile until a frame says what became of it.
   * @param {number} seat @param {Move} move @param {number} ms @param {DOMRect | undefined} dropped */
  throwCard(seat, [slot, pile], ms, dropped) {
    const { card } = this.hands[seat][slot];
    const from = dropped ?? card.getBoundingClientRect();
    this.flights[seat] = {
      slot,
      pile,
      ...this.piles[pile].receive(Number(card.dataset.card), from, Math.max(ms, FLY_MS)),
    };
    card.classList.add("thrown");
  }

  /** @param {number} seat */
  callBack(seat) {
    const flight = this.#endFlight(seat);
    if (!flight) return;
    this.hands[seat][flight.slot].glide(flight.card.getBoundingClientRect(), RETURN_MS);
    flight.card.remove();
  }

  /** A card that went nowhere: back from where it was dropped, or else a shake.
   * @param {number} seat @param {number} slot @param {DOMRect | undefined} dropped */
  refuse(seat, slot, dropped) {
    const place = this.hands[seat][slot];
    const transform = ["5%", "-4%", "3%", "-2%", "0"].map((x) => `translateX(${x})`);
    if (dropped) place.glide(dropped, RETURN_MS);
    else if (!reducedMotion.matches) place.card.animate({ transform }, 260);
  }

  /** Words between a hand and the piles, until others replace them. @param {number} seat @param {string} text */
  tell(seat, text, tone = "") {
    this.#lastingWords[seat] = { text, tone };
    if (!this.#messageTimers[seat]) this.#showWords(seat, text, tone);
  }

  /** Words that stand there for a moment. @param {number} seat @param {string} text */
  say(seat, text, tone = "", ms = CALLOUT_MS) {
    this.#showWords(seat, text, tone);
    clearTimeout(this.#messageTimers[seat]);
    this.#messageTimers[seat] = window.setTimeout(() => this.hush(seat), ms);
  }

  /** Back to the lasting words. @param {number} seat */
  hush(seat) {
    clearTimeout(this.#messageTimers[seat]);
    this.#messageTimers[seat] = 0;
    this.#showWords(seat, this.#lastingWords[seat].text, this.#lastingWords[seat].tone);
  }

  /** @param {number} seat @param {string} text @param {string} tone */
  #showWords(seat, text, tone) {
    const pill = this.messages[seat];
    if (pill.textContent !== text) Object.assign(pill, { className: `pill ${tone}`, textContent: text });
  }

  /** @param {number} seat @param {Seat} held */
  #showSeat(seat, held) {
    this.stocks[seat].showStack(held.stock);
    this.sides[seat].showStack(held.side);
    const countedSlot = held.left > 0 && held.left <= LAST_CARDS ? held.hand.indexOf(null) : -1;
    this.hands[seat].forEach(({ card, label }, slot) => {
      paint(card, held.hand[slot]);
      card.classList.toggle(
        "fits",
        held.moves.some((move) => move[0] === slot),
      );
      label.className = held.hand.includes(BACK) ? "to-go theirs" : "to-go";
      write(label, slot === countedSlot ? `${held.left}\nto go` : "");
    });
  }

  /** @param {number} seat */
  #endFlight(seat) {
    const flight = this.flights[seat];
    this.flights[seat] = null;
    if (flight) this.hands[seat][flight.slot].card.classList.remove("thrown");
    return flight;
  }

  /** @param {Happening} event @param {Frame} frame */
  #follow({ kind, seat, move, isAhead }, frame) {
    if (seat !== null && move) {
      const [home, pile] = [this.hands[seat][move[0]], this.piles[move[1]]];
      if (kind === "land" || kind === "forced") {
        this.#land(move[1], this.#endFlight(seat) ?? pile.receive(frame.tops[move[1]], home.rect, FLY_MS));
        home.glide(this.stocks[seat].rect, DRAW_MS);
        if (isAhead) this.say(seat, "Thrown ahead, and it fits");
      } else if (this.flights[seat]) this.callBack(seat);
      else if (kind !== "called_back") home.glide(pile.rect, RETURN_MS);
      return;
    }
    if (kind in NEWS) this.say(1, NEWS[kind], "", NEWS_MS);
    for (const side of SEATS) {
      if (kind === "deal") {
        for (const slot of SLOTS) this.hands[side][slot].glide(this.stocks[side].rect, 200 + 30 * slot);
      } else if (kind === "reshuffle") {
        for (const place of SLOTS) {
          const { card, animation } = this.sides[side].receive(BACK, this.piles[side].rect, 300, 55 * place);
          card.classList.remove("flying"); // It passes under the tops.
          animation.onfinish = () => card.remove();
        }
      } else if (kind === "flip" || kind === "stock_flip") {
        const source = (kind === "flip" ? this.sides : this.stocks)[side];
        this.#land(side, this.piles[side].receive(frame.tops[side], source.rect, FLY_MS));
        this.#flippedAt = frame.now;
      }
    }
  }

  /** @param {number} pile @param {Trip} trip */
  #land(pile, trip) {
    this.#landings[pile]?.card.remove();
    this.#landings[pile] = trip;
    trip.animation.finished.finally(() => trip.card.remove());
  }
}
