"""A slow, plain second implementation of the game, written from docs/rules.md. It imports nothing of ours."""

import math
import types
from dataclasses import dataclass, field

DEAL, RESHUFFLE, COIN, JITTER, LAG = 0, 1, 2, 3, 7


def hashed(key, *numbers):
    for number in numbers:
        key = (key + (number + 1) * 0x9E3779B97F4A7C15) % 2**64
        key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        key = (key ^ key >> 27) * 0x94D049BB133111EB % 2**64
        key ^= key >> 31
    return key


def pick(key, draw, limit):
    return (hashed(key, draw) >> 32) * limit >> 32


def uniform(key, draw):
    return (hashed(key, draw) >> 11) / 2**53


def shuffled(cards, key):
    cards = sorted(cards)
    for place in reversed(range(1, len(cards))):
        other = pick(key, place, place + 1)
        cards[place], cards[other] = cards[other], cards[place]
    return cards


def rank(card):
    return card % 13 + 1


@dataclass
class Throw:
    slot: int
    pile: int
    chosen: int
    due: int
    fitted: bool
    seemed_to_fit: bool


@dataclass
class Person:
    hand: list
    stock: list
    side: list
    throw: Throw | None = None
    landed_at: int | None = None
    waited_at: int | None = None
    lacked: set = field(default_factory=set)
    drawn: int = 0
    throws: int = 0
    came_back: tuple | None = None

    @property
    def cards(self):
        return [card for card in self.hand if card is not None] + self.stock


class Referee:
    """`rules` and each of `reflexes` are plain dicts. Call `tick` with each seat's (slot, pile) or None."""

    def __init__(self, rules, reflexes, tick_ms, seed, game=0, episode=0, deck=None, opted_in=(False, False)):
        self.plays_ahead = [rules["play_ahead"] and each for each in opted_in]
        self.landed_ahead, self.thrown_ahead = [0, 0], [0, 0]
        self.rules, self.reflexes, self.tick_ms = rules, reflexes, tick_ms
        self.key = hashed(0, seed, game, episode)
        self.now = self.round = 0
        self.score = [0, 0]
        self.over = False
        self.winner = None
        self.notes = []
        self.races_lost, self.misplays = [0, 0], [0, 0]
        self.deal(deck)

    def deal(self, deck=None):
        deck = list(deck or shuffled(range(52), hashed(self.key, self.round, DEAL)))
        self.people = [Person(half[:5], half[5:20], half[20:]) for half in (deck[:26], deck[26:])]
        self.piles = [[], []]
        self.put_by = [None, None]
        self.put_at = [self.now, self.now]
        self.face_up = set()
        self.round_began = self.swept_at = self.now
        self.round_over = False
        self.flip_due = None
        if self.rules["countdown"]:
            self.begin_pause()
        else:
            self.flip()
        self.changes = []
        self.remember()

    def chance(self, purpose):
        return hashed(self.key, self.round, purpose, self.now - self.round_began)

    def in_ticks(self, ms):
        return max(1, math.floor(ms / self.tick_ms + 0.5)) * self.tick_ms

    def neighbours(self, one, other):
        apart = abs(one - other)
        return apart == 1 or (apart == 12 and self.rules["wrap"]) or (apart == 0 and self.rules["same_rank"])

    def fits(self, seat, slot, pile):
        card = self.people[seat].hand[slot]
        if card is None or not self.piles[pile] or self.round_over:
            return False
        return self.neighbours(rank(card), rank(self.piles[pile][-1]))

    def plays(self, seat):
        return [(slot, pile) for slot in range(5) for pile in range(2) if self.fits(seat, slot, pile)]

    def is_asked(self, seat):
        person = self.people[seat]
        if self.plays_ahead[seat]:
            return self.is_asked_ahead(seat)
        if person.throw or not self.seen_plays(seat):
            return False
        waited, newest = person.waited_at, self.sighted(seat)[-1]
        changed = newest.now if newest is self.changes[0] else newest.shown[seat]
        return waited is None or changed > waited or self.now - waited >= 100

    def is_asked_ahead(self, seat):
        person = self.people[seat]
        if person.throw or self.round_over or self.flip_in(seat):
            return False
        if person.waited_at is None or (self.seen_plays(seat) and self.now - person.waited_at >= 100):
            return True
        for change in self.changes[1:]:
            movers = [change.put_by[pile] for pile in (0, 1) if change.put_at[pile] == change.now]
            if any(
                person.waited_at < (change.now if by == seat else change.shown[seat]) <= self.now
                for by in movers
            ):
                return True
        return False

    def flip_in(self, seat):
        newest = self.sighted(seat)[-1]
        if not newest.flip_due or self.own_unseen_plays(seat):
            return None
        pause = newest.flip_due - newest.now
        return min(max(newest.shown[seat] + pause - self.now, self.tick_ms), pause)

    def remember(self):
        """Keep the table as it is, and when each seat gets to see it."""
        table = types.SimpleNamespace(now=self.now, flip_due=self.flip_due, round_over=self.round_over)
        table.piles, table.face_up = [pile[-1:] for pile in self.piles], set(self.face_up)
        table.put_by, table.put_at, table.score = list(self.put_by), list(self.put_at), list(self.score)
        table.counts = [(len(each.cards), len(each.side), each.lacked, each.drawn) for each in self.people]
        table.shown = []
        for seat, reflexes in enumerate(self.reflexes):
            luck = 2 * uniform(self.chance(LAG), seat) - 1 if self.changes else 0
            lag = math.floor(reflexes["lag_ms"] * (1 + reflexes["lag_jitter"] * luck) / self.tick_ms + 0.5)
            earlier = [change.shown[seat] for change in self.changes[1:][-1:]]
            table.shown.append(max([self.now + lag * self.tick_ms, *earlier]))
        self.changes.append(table)

    def sighted(self, seat):
        """The deal, and the changes since that the seat has seen."""
        count = len(self.changes)
        while count > 1 and self.changes[count - 1].shown[seat] > self.now:
            count -= 1
        return self.changes[:count]

    def own_unseen_plays(self, seat):
        later = self.changes[len(self.sighted(seat)) :]
        return [
            (c, pile) for c in later for pile in (0, 1) if (c.put_by[pile], c.put_at[pile]) == (seat, c.now)
        ]

    def seen_tables(self, seat):
        """For each pile, the table from which the seat knows its top."""
        tables = [self.sighted(seat)[-1]] * 2
        for change, pile in self.own_unseen_plays(seat):
            tables[pile] = change
        return tables

    def seen_plays(self, seat):
        tops = {
            pile: rank(table.piles[pile][-1])
            for pile, table in enumerate(self.seen_tables(seat))
            if table.piles[pile]
            and not table.round_over
            and not (self.round_over and self.put_by[pile] == seat)
        }
        held = [(slot, rank(card)) for slot, card in enumerate(self.people[seat].hand) if card is not None]
        return [(slot, pile) for slot, own in held for pile, top in tops.items() if self.neighbours(own, top)]

    def delay(self, seat):
        reflexes = self.reflexes[seat]
        chained = self.people[seat].landed_at == self.now and reflexes["chain_ms"] is not None
        mean, jitter = reflexes["chain_ms" if chained else "reaction_ms"], reflexes["jitter"]
        key = self.chance(JITTER + seat)
        if reflexes["spread"] == "uniform":
            return self.in_ticks(mean * (1 + jitter * (2 * uniform(key, 0) - 1)))
        sigma = math.sqrt(math.log(1 + jitter**2))
        normal = math.sqrt(-2 * math.log(1 - uniform(key, 0))) * math.cos(math.tau * uniform(key, 1))
        return self.in_ticks(mean * min(3, math.exp(sigma * normal - sigma**2 / 2)))

    def tick(self, choices):
        for seat, choice in enumerate(choices):
            person = self.people[seat]
            if choice and not person.throw and not self.round_over and person.hand[choice[0]] is not None:
                due = self.now + self.delay(seat)
                self.throw(
                    person,
                    Throw(*choice, self.now, due, self.fits(seat, *choice), choice in self.seen_plays(seat)),
                )
        self.now += self.tick_ms
        for person in self.people:
            person.came_back = None
        if self.round_over:
            self.round += 1
            self.deal()
            return
        self.land_throws()
        if self.now == self.flip_due:
            self.flip()
        elif not self.round_over and self.now - max(self.put_at) >= self.rules["hold_limit_ms"]:
            self.force()
        if self.now in self.put_at or self.round_over:
            self.remember()

    def answer_late(self, seat, choice, then):
        """`then` is a copy of the referee from when the seat chose."""
        person = self.people[seat]
        if self.swept_at > then.now or then.people[seat].throw or then.people[seat].throws != person.throws:
            self.notes.append("void")
        elif choice and not self.round_over and person.hand[choice[0]] is not None:
            due = max(then.now + then.delay(seat), self.now + self.tick_ms)
            self.throw(
                person,
                Throw(*choice, then.now, due, then.fits(seat, *choice), choice in then.seen_plays(seat)),
            )
            self.notes.append("fits no longer" if person.throw.fitted > self.fits(seat, *choice) else "late")
        else:
            person.waited_at = then.now

    def throw(self, person, throw):
        person.throw, person.waited_at = throw, None
        person.throws += 1
        seat = int(person is self.people[1])
        if not self.is_expected(throw):
            (self.thrown_ahead if self.plays_ahead[seat] else self.misplays)[seat] += 1

    def is_expected(self, throw):
        """It is no misplay and no throw ahead."""
        return throw.seemed_to_fit or (throw.fitted and not self.rules["play_ahead"])

    def call_back(self):
        for person in self.people:
            if person.throw:
                person.throw, person.came_back = None, (person.throw.slot, person.throw.pile)

    def wait(self, seat):
        """Answer a question by waiting."""
        self.people[seat].waited_at = self.now

    def land_throws(self):
        arriving, due = {}, {}
        for seat, person in enumerate(self.people):
            throw = person.throw
            if throw and throw.due == self.now:
                person.throw, due[seat] = None, throw
                if (throw.fitted or self.rules["play_ahead"]) and self.fits(seat, throw.slot, throw.pile):
                    arriving[seat] = (throw.slot, throw.pile)
        landed = self.lay(arriving)
        for seat, throw in due.items():
            self.races_lost[seat] += seat not in landed and self.is_expected(throw)
            if seat not in landed:
                self.people[seat].came_back = (throw.slot, throw.pile)
            elif not self.is_expected(throw):
                self.landed_ahead[seat] += 1
                self.notes.append("landed ahead" if self.plays_ahead[seat] else "landed unasked")
                if not self.plays_ahead[seat]:
                    self.misplays[seat] -= 1
                    self.thrown_ahead[seat] += 1
        for seat in landed:
            self.people[seat].landed_at = self.now

    def force(self):
        if any(person.throw and person.throw.fitted for person in self.people):
            return
        forced = {seat: self.plays(seat)[0] for seat in (0, 1) if self.plays(seat)}
        for seat in forced:
            self.people[seat].throw = self.people[seat].came_back = None
            self.swept_at = self.now
            self.notes.append("forced")
        for seat in forced.keys() - self.lay(forced).keys():
            self.races_lost[seat] += 1
            self.people[seat].came_back = forced[seat]

    def lay(self, plays):
        if len(plays) == 2:
            last_cards = all(len(person.cards) == 1 for person in self.people)
            if last_cards or plays[0][1] == plays[1][1]:
                self.notes.append("last cards" if last_cards else "collision")
                first = pick(self.chance(COIN), 0, 2)
                plays = {first: plays[first]}
        for seat, (slot, pile) in plays.items():
            person = self.people[seat]
            self.put(pile, person.hand[slot], seat)
            person.drawn += bool(person.stock)
            person.hand[slot] = person.stock.pop(0) if person.stock else None
        for seat in plays:
            if not self.people[seat].cards:
                self.end_round(seat)
        if plays and not self.round_over:
            self.notice_standstill()
        return plays

    def put(self, pile, card, seat):
        self.piles[pile].append(card)
        self.put_by[pile], self.put_at[pile] = seat, self.now
        self.face_up.add(card)

    def notice_standstill(self):
        if self.plays(0) or self.plays(1):
            return
        wanted = {r for r in range(1, 14) for pile in self.piles if self.neighbours(r, rank(pile[-1]))}
        for person in self.people:
            person.lacked = wanted if person.drawn else wanted | person.lacked
            person.drawn = 0
        self.begin_pause()

    def begin_pause(self):
        self.flip_due = self.now + self.in_ticks(self.rules["flip_pause_ms"])

    def flip(self):
        self.flip_due, self.swept_at = None, self.now
        self.call_back()
        sources = [person.side for person in self.people]
        if not any(sources):
            middle = self.piles[0] + self.piles[1]
            held = [card for person in self.people for card in person.hand if card is not None]
            if any(self.neighbours(rank(card), rank(other)) for card in middle for other in held):
                self.reshuffle()
            elif self.rules["dead_table"] == "draw":
                self.notes.append("dead table")
                self.end_round(None)
                return
            else:
                self.notes.append("dead table")
                sources = [person.stock for person in self.people]
        for pile, source in enumerate(sources):
            if source:
                self.put(pile, source.pop(0), None)
        self.notice_standstill()

    def reshuffle(self):
        cards = shuffled(self.piles[0][:-1] + self.piles[1][:-1], self.chance(RESHUFFLE))
        self.piles = [pile[-1:] for pile in self.piles]
        self.notes.append("reshuffle")
        if len(cards) % 2:
            self.notes.append("odd card")
            self.piles[0].insert(0, cards.pop())
        self.people[0].side += cards[: len(cards) // 2]
        self.people[1].side += cards[len(cards) // 2 :]

    def end_round(self, winner):
        self.round_over = True
        self.call_back()
        if winner is not None:
            self.score[winner] += 1
        if self.rules["rounds_to_win"] in (1, *self.score):
            self.over, self.winner = True, winner

    def view(self, seat):
        me, sighted, tables = self.people[seat], self.sighted(seat), self.seen_tables(seat)
        newest, own = sighted[-1], self.own_unseen_plays(seat)
        face_up = [rank(card) for card in newest.face_up] + [rank(c.piles[pile][-1]) for c, pile in own]
        cards_left, side, lacked, drawn = newest.counts[1 - seat]

        def age(pile):
            at = tables[pile].put_at[pile]
            if tables[pile].put_by[pile] != seat:
                at = next(change.shown[seat] for change in sighted if change.now == at)
            return max(0, self.now - at)

        movers = {None: "flip", seat: "me", 1 - seat: "opponent"}
        return {
            "now_ms": self.now,
            "hand": tuple(None if card is None else rank(card) for card in me.hand),
            "piles": tuple(
                rank(t.piles[pile][-1]) if t.piles[pile] else None for pile, t in enumerate(tables)
            ),
            "moves": () if me.throw else tuple(self.seen_plays(seat)),
            "cards_left": len(me.cards),
            "opponent_cards_left": cards_left,
            "side_pile": side,
            "rounds_won": newest.score[seat],
            "opponent_rounds_won": newest.score[1 - seat],
            "flip_in_ms": self.flip_in(seat),
            "in_flight": me.throw and (me.throw.slot, me.throw.pile),
            "in_flight_ms": self.now - me.throw.chosen if me.throw else 0,
            "just_landed": me.landed_at == self.now,
            "came_back": me.came_back,
            "plays_ahead": self.plays_ahead[seat],
            "changed_by": tuple(movers[table.put_by[pile]] for pile, table in enumerate(tables)),
            "changed_ago_ms": (age(0), age(1)),
            "seen": tuple(face_up.count(r) for r in range(1, 14)),
            "opponent_lacked": lacked,
            "opponent_drawn": drawn,
        }
