// What is drawn over the cards for the people who play: keys, highlights, hints and each one's half of a pile.

import { DATA } from "../data.js";
import { add, SEATS, write } from "../table.js";

export class Marks {
  /** @param {import("../table.js").TableView} view @param {number[]} people */
  constructor(view, people) {
    this.view = view;
    this.people = people;
    for (const seat of people) {
      const cap = (/** @type {{element: Element}} */ place, /** @type {string} */ key) =>
        add(place.element, "kbd", seat ? "key top" : "key", key);
      for (const [slot, place] of view.hands[seat].entries()) cap(place, DATA.keys.slots[seat][slot]);
      for (const pile of SEATS) cap(view.piles[pile], DATA.keys.piles[people.length > 1 ? seat : 1][pile]);
    }
    this.halves =
      people.length < 2
        ? []
        : people.map((seat) => view.piles.map(({ element }) => add(element, "div", `half half-${seat}`)));
    this.labels = people.map((seat) =>
      view.piles.map(({ element }) => add(element, "div", `pill destination for-${seat}`)),
    );
  }

  /**
   * `lifted` are the slots that are chosen, held or waiting their turn; `pilesFor` says where a card fits.
   * @param {{lifted: number[], isChoosing: boolean, isLit: boolean, pilesFor: (slot: number) => number[]}[]} seats
   * @param {import("./hints.js").Mark[]} marks
   */
  show(seats, marks) {
    const wanted = new Set();
    seats.forEach(({ lifted, isChoosing, isLit, pilesFor }, seat) => {
      this.view.hands[seat].forEach(({ card: { classList } }, slot) => {
        classList.toggle("fits", isLit && pilesFor(slot).length > 0);
        classList.toggle("chosen", lifted.includes(slot));
        classList.toggle(
          "hinted",
          marks.some((mark) => mark.seat === seat && mark.move[0] === slot),
        );
      });
      if (isLit) for (const pile of lifted.flatMap(pilesFor)) wanted.add(pile);
      for (const half of this.halves[seat] ?? []) half.classList.toggle("open", isChoosing);
    });
    this.view.piles.forEach(({ card: { classList } }, pile) => {
      const own = marks.filter(({ move }) => move[1] === pile);
      classList.toggle("wanted", wanted.has(pile));
      classList.toggle("hinted", own.length > 0);
      for (const seat of this.people)
        write(this.labels[seat][pile], own.find((mark) => mark.seat === seat)?.label ?? "");
    });
  }
}
