"""The common delay, through a real server, with links of known length."""

import asyncio
import itertools
import json
import random
import statistics

import pytest

from speed_env import Replay
from speed_play.coach.analysis import analyse
from speed_play.web.protocol import Press
from speed_play.web.race import Delay, Race, common_delay
from tests.games import COLLISION, TWO_RUNS, A, J, K, deck_of
from tests.play.web.pages import Player
from tests.play.web.serving import deal, in_skipped_time, kept_replays, kept_rows, serving

NEAR, FAR = {"round_trip_ms": 9}, {"round_trip_ms": 149}
DELAY_MS = 170
# The guest's page has the piles the other way round.
HOSTS_FIVE, GUESTS_FIVE = (0, 0), (0, 1)


async def at(page, time_ms):
    await asyncio.sleep((time_ms - page.clock_ms) / 1_000)


async def press_at(page, time_ms, move, **changes):
    await at(page, time_ms)
    page.press(*move, **changes)


@pytest.mark.parametrize(
    ("trips", "delay"),
    [([0.4], (30, False)), ([10, 150], (170, False)), ([280], (300, False)), ([281], (300, True))],
)
def test_the_delay_is_a_little_above_the_slower_round_trip_up_to_a_cap(trips, delay):
    assert common_delay(trips, 300) == delay


@pytest.mark.parametrize(("near_ms", "far_ms", "winner"), [(405, 395, 1), (395, 405, 0)])
@in_skipped_time
async def test_the_quicker_press_takes_the_pile_however_far_away(monkeypatch, near_ms, far_ms, winner):
    deal(monkeypatch, COLLISION)
    async with serving() as site:
        near, far = await site.two_friends(NEAR, FAR)
        await asyncio.gather(press_at(near, near_ms, HOSTS_FIVE), press_at(far, far_ms, GUESTS_FIVE))
        await asyncio.sleep(0.5)
        delay_ms = near.table["delay"]
        assert delay_ms == far.table["delay"] == DELAY_MS
        assert near.events("land") == [(390 + delay_ms, winner)]
        assert far.events("land") == [(390 + delay_ms, 1 - winner)]
        assert near.events("race_lost") == [(400 + delay_ms, 1 - winner)]
    assert [row["races_lost"] for row in kept_rows()] == [str(winner), str(1 - winner)]
    assert [row["accuracy"] for row in kept_rows()] == ["1.0", "1.0"]


@pytest.mark.parametrize(("cap_ms", "near_wins"), [(300, range(8, 23)), (10, range(30, 31))])
@in_skipped_time
async def test_equal_players_share_the_races_only_with_the_common_delay(monkeypatch, cap_ms, near_wins):
    async def near_is_first(seed):
        links = [link | {"jitter": 0.3, "seed": 2 * seed + seat} for seat, link in enumerate((NEAR, FAR))]
        near, far = (await site.two_friends(*links[:: (-1) ** seed]))[:: (-1) ** seed]
        for page in (near, far):
            page.loop.call_later(
                page.rng.uniform(0.3, 0.4) - page.clock_ms / 1_000, page.press, *page.moves[0]
            )
        return (await near.until(lambda: near.events("land")))[0][1] == 0

    deal(monkeypatch, COLLISION)
    async with serving(out=None, delay_ms=cap_ms) as site:
        assert sum(await asyncio.gather(*map(near_is_first, range(30)))) in near_wins


@in_skipped_time
async def test_on_steady_links_a_whole_game_is_the_same_whoever_is_the_far_one(monkeypatch):
    async def landings(seed, round_trips_ms):
        deal(monkeypatch, first_seed=seed)
        both = await site.two_friends(*({"round_trip_ms": ms} for ms in round_trips_ms))
        for seat, page in enumerate(both):
            page.rng = random.Random(2 * seed + seat)  # The link keeps the old one.
        await asyncio.gather(*(Player(page).page.result() for page in both))
        return both[0].events("land")

    async with serving(out=None) as site:
        for seed in range(4):
            assert await landings(seed, (10, 153)) == await landings(seed, (153, 10))


@in_skipped_time
async def test_a_bots_cards_are_late_by_the_delay_too():
    async with serving("hard@300ms,jitter=0", "champion@300ms,jitter=0") as site:
        for opponent in ("Hard at 0.3 s", "Champion at 0.3 s"):
            page = await site.against(opponent, FAR)
            Player(page)
            await page.result()
    for replay, row in zip(kept_replays(), kept_rows(), strict=True):
        delays = [
            {each.lands_ms - each.chosen_ms for each in replay.throws if each.seat == seat} for seat in (0, 1)
        ]
        assert {delay - 300 for delay in delays[1]} == {DELAY_MS}
        assert min(delays[0]) == DELAY_MS
        assert (row["reflexes"], row["late_cards"], row["round_trip_ms"]) == ("300ms,jitter=0", "0", "149")


@pytest.mark.parametrize(("claimed_ms", "lands_ms"), [(0, 990), (5_000, 1_010)])
@in_skipped_time
async def test_a_stamp_is_believed_only_as_far_as_the_round_trip_allows(monkeypatch, claimed_ms, lands_ms):
    deal(monkeypatch, COLLISION)
    async with serving() as site:
        near, _ = await site.two_friends(NEAR, FAR)
        await press_at(near, 1_005, HOSTS_FIVE, at=claimed_ms)
        assert await near.until(lambda: near.events("land")) == [(lands_ms + near.table["delay"], 0)]


@in_skipped_time
async def test_a_press_that_is_held_up_lands_on_arrival_and_is_counted_as_late(monkeypatch):
    deal(monkeypatch, COLLISION)
    async with serving() as site:
        host, _ = await site.two_friends(NEAR, NEAR)
        await at(host, 1_100)
        host.up.one_way_ms = 600
        host.press(*HOSTS_FIVE)
        ((landed_ms, _),) = await host.until(lambda: host.events("land"))
        assert 1_700 < landed_ms <= 1_740
    assert kept_rows()[0]["late_cards"] == "1"


@in_skipped_time
async def test_a_press_is_judged_on_the_table_that_it_names_and_the_replay_agrees(monkeypatch):
    deal(monkeypatch, COLLISION)
    async with serving() as site:
        host, guest = await site.two_friends(NEAR, FAR, strict=True)
        dealt = guest.table["number"]
        host.press(*HOSTS_FIVE)
        await guest.until(lambda: guest.events("land"))
        await press_at(guest, guest.clock_ms + 50, GUESTS_FIVE, table=dealt)
        await guest.until(lambda: guest.events("race_lost"))
        assert guest.verdicts() == []
    events = [(event.kind, event.seat) for event in kept_replays()[0].timeline().events if event.move]
    assert sorted(events) == [("land", 0), ("race_lost", 1), ("throw", 0), ("throw", 1)]


@pytest.mark.parametrize(("behind_ms", "verdict"), [(2_400, "right"), (2_700, "void")])
def test_a_table_is_kept_for_as_long_as_a_page_can_be_behind(monkeypatch, behind_ms, verdict):
    deal(monkeypatch, TWO_RUNS)
    race = Race(None, "quick", False, lambda: Delay(30, False), itertools.count())
    dealt = race.go_on()
    for time_ms in (0, behind_ms):
        list(race.run_to(time_ms))
        slot, pile = race.table.seats[0].moves[0]
        race.press(
            Press(seat=0, slot=slot, pile=pile, table=race.shown[-1].number, at=time_ms, held=0), time_ms, 0
        )
        list(race.run_to(time_ms + 30))
    slot, pile = dealt.table.seats[1].moves[0]
    press = Press(seat=1, slot=slot, pile=pile, table=dealt.number, at=0, held=0)
    assert race.press(press, behind_ms + 30, 0) == verdict


@in_skipped_time
async def test_a_flip_since_the_press_calls_the_card_back(monkeypatch):
    deal(monkeypatch, COLLISION)
    async with serving() as site:
        host, guest = await site.two_friends()
        dealt = guest.table["number"]
        host.press(*HOSTS_FIVE)
        await guest.until(lambda: guest.events("flip")[1:])
        guest.press(*GUESTS_FIVE, table=dealt)
        assert await guest.until(guest.verdicts) == ["late"]
    assert ([throw.seat for throw in kept_replays()[0].throws], kept_rows()[1]["races_lost"]) == ([0], "1")


@pytest.mark.parametrize(("strict", "verdicts"), [(False, ["wrong"]), (True, ["wrong", "void"])])
@in_skipped_time
async def test_a_wrong_press_costs_nothing_unless_the_game_is_strict(monkeypatch, strict, verdicts):
    deal(monkeypatch, COLLISION)
    async with serving() as site:
        host, guest = await site.two_friends(FAR, FAR, strict=strict)
        host.press(1, None)
        host.press(*HOSTS_FIVE)
        await asyncio.sleep(0.5)
        assert (host.verdicts(), guest.verdicts(), len(host.events("land"))) == (verdicts, [], 1 - strict)
        if strict:
            await press_at(host, 1_200, HOSTS_FIVE)
            await host.until(lambda: host.events("land"))
    assert (kept_rows()[0]["accuracy"], kept_rows()[0]["presses"]) == ("0.5", "2")


@in_skipped_time
async def test_a_second_press_neither_counts_nor_lands_until_the_first_card_is_down(monkeypatch):
    deal(monkeypatch, TWO_RUNS)
    async with serving() as site:
        host, _ = await site.two_friends(FAR, FAR)
        dealt = host.table["number"]
        for _ in range(2):
            host.press(0, 0)
        await host.until(lambda: host.events("land"))
        host.press(0, 0, table=dealt)
        host.press(1, 0, table=dealt + 50)
        await asyncio.sleep(1)
        assert (host.verdicts(), len(host.events("land"))) == (["void"] * 3, 1)
    assert kept_rows()[0]["presses"] == "1"


@in_skipped_time
async def test_the_delay_is_set_afresh_at_a_flip_and_past_the_cap_the_race_is_called_uneven(monkeypatch):
    deal(monkeypatch, COLLISION)
    async with serving() as site:
        host, guest = await site.two_friends(NEAR, NEAR)
        guest.up.one_way_ms = guest.down.one_way_ms = 200
        await press_at(host, 5_000, HOSTS_FIVE)
        await host.until(lambda: host.events("land"))
        assert (host.table["delay"], host.table["isUneven"]) == (30, True)
        await host.until(lambda: host.events("flip")[1:])
        assert (host.table["delay"], host.table["isUneven"]) == (300, True)
        Player(host), Player(guest)
        assert (await host.result())["wasUneven"]
    assert [(row["uneven"], row["round_trip_ms"]) for row in kept_rows()] == [("1", "9"), ("1", "400")]


@pytest.mark.parametrize(("link", "delay_ms"), [(NEAR, 30), (FAR, DELAY_MS)])
@in_skipped_time
async def test_a_page_that_is_slow_to_set_itself_up_is_not_taken_for_a_slow_link(link, delay_ms):
    phone = link | {"busy_ms": (957, 14, 247, 617, 0, 0, 188)}  # Chromium's, on a CPU slowed six times.
    async with serving() as site:
        host, guest = await site.two_friends(NEAR, phone)
        assert host.table["delay"] == delay_ms
        Player(host), Player(guest)
        await host.result()
    assert [row["uneven"] for row in kept_rows()] == ["0", "0"]


TWO_EACH = deck_of(hands=([5, 10, A, A, A], [5, 10, 2, 2, 2]), stocks=([K], [K]), sides=([4], [9]))


@in_skipped_time
async def test_a_pile_taken_while_ones_own_card_flew_makes_the_next_press_late_and_not_wrong(monkeypatch):
    deal(monkeypatch, TWO_EACH)
    async with serving() as site:
        host, guest = await site.two_friends(FAR, FAR, strict=True)
        await asyncio.gather(press_at(guest, 305, (1, 0)), press_at(host, 405, HOSTS_FIVE))
        await host.until(lambda: len(host.events("land")) == 2)
        host.press(1, None)
        assert await host.until(host.verdicts) == ["late"]
    assert (kept_rows()[0]["accuracy"], kept_rows()[0]["races_lost"]) == ("1.0", "1")


@in_skipped_time
async def test_a_card_pressed_ahead_of_one_that_lost_its_race_is_no_reaction(monkeypatch):
    deal(monkeypatch, TWO_EACH)
    async with serving() as site:
        host, guest = await site.two_friends(FAR, FAR)
        await asyncio.gather(press_at(guest, 305, GUESTS_FIVE), press_at(host, 405, HOSTS_FIVE))
        await host.until(lambda: host.events("race_lost"))
        host.press(1, 1)
        await host.until(lambda: len(host.events("land")) == 2)
    assert (kept_rows()[0]["reactions"], kept_rows()[0]["chains"]) == ("0", "0")


@pytest.mark.parametrize("link", [{}, FAR])
@in_skipped_time
async def test_recorded_reactions_leave_the_delay_out(link):
    async with serving("easy@4000ms") as site:
        page = await site.against("Easy at 4 s", link)
        Player(page, reaction_ms=400, chain_ms=210, jitter=0)
        (shown_ms,) = (await page.result())["reactions"]
    (row,), (replay,) = kept_rows(), kept_replays()
    assert (row["reaction_ms"], row["chain_ms"], row["result"], row["cards_left"]) == (
        "400",
        "210",
        "won",
        "0",
    )
    plays = analyse(replay.timeline(), 0).plays
    chains = [play.ms for play in plays if play.cue == "chain"]
    assert (int(row["chains"]), int(row["reactions"])) == (len(chains), len(plays) - len(chains))
    assert statistics.median(chains) == pytest.approx(210, abs=10)
    overall_ms = statistics.median(210 if play.cue == "chain" else 400 for play in plays)
    assert shown_ms == round(overall_ms)


@in_skipped_time
async def test_the_card_after_a_pause_is_no_reaction(monkeypatch):
    deal(monkeypatch, TWO_RUNS)
    async with serving("easy@4000ms") as site:
        page = await site.against("Easy at 4 s")
        await press_at(page, 500, page.moves[0])
        await page.until(lambda: page.events("land"))
        page.want("wait")
        await page.until(lambda: not page.is_running)
        page.want("play")
        await page.until(lambda: page.is_running)
        for landed, wait_ms in ((2, 900), (3, 200)):
            await press_at(page, page.frame["now"] + wait_ms, page.moves[0])
            await page.until(lambda landed=landed: len(page.events("land")) == landed)
    assert [kept_rows()[0][name] for name in ("reactions", "chains", "chain_ms")] == ["0", "1", "200"]


@in_skipped_time
async def test_each_friend_sees_the_piles_from_their_own_side(monkeypatch):
    deal(monkeypatch, deck_of(hands=([3, K, K, K, K], [3, A, A, A, A]), stocks=([J], [J]), sides=([4], [6])))
    async with serving() as site:
        host, guest = await site.two_friends()
        assert (host.moves, guest.moves) == ([[0, 0]], [[0, 1]])
        assert guest.frame["tops"] == host.frame["tops"][::-1]


def other_hidden_cards(deck, shown):
    hidden = [place for place in range(52) if place not in shown]
    moved = dict(zip(hidden, hidden[1:] + hidden[:1], strict=True))
    return [deck[moved.get(place, place)] for place in range(52)]


@in_skipped_time
async def test_what_a_page_hears_does_not_depend_on_a_hidden_card_or_an_unlanded_press(monkeypatch):
    async def heard_by_host(deck, guest_presses):
        deal(monkeypatch, deck)
        host, guest = await site.two_friends(FAR, FAR)
        for move in guest_presses:
            guest.press(*move)
        await at(host, DELAY_MS - 20)
        unlike = ("invitation", "number")
        return [{name: each[name] for name in each if name not in unlike} for each in host.heard]

    # The host sees their own hand and the two tops. The guest's five stays, so that nobody is stuck.
    others = other_hidden_cards(COLLISION, {*range(5), 20, 26, 46})
    async with serving() as site:
        heard = await heard_by_host(COLLISION, [])
        assert heard == await heard_by_host(others, [(1, None), GUESTS_FIVE])
        assert heard[-1]["frame"]["seats"][1]["hand"] == [52] * 5


@pytest.mark.parametrize("mode", ["bot", "friend"])
@in_skipped_time
async def test_whole_games_on_the_wire_hold_only_what_the_seat_saw(monkeypatch, mode):
    seed = 123_456_789_012
    deal(monkeypatch, first_seed=seed)
    async with serving() as site:
        links = [link | {"jitter": 0.5} for link in (NEAR, FAR)]
        terms = {"rules": "classic"}
        pages = (
            await site.two_friends(*links, **terms)
            if mode == "friend"
            else [await site.against("Hard", links[1], **terms)]
        )
        players = [Player(page) for page in pages]
        while (await pages[0].result())["phase"] == "round_over":
            for page in pages:
                await page.result()
                page.want("play")
            await pages[0].until(lambda: pages[0].is_running)
        await pages[-1].result()
    (replay,) = kept_replays()
    timeline = Replay.from_json(replay.to_json()).timeline()
    assert (replay.deal.seed, replay.ending) == (seed, "won")
    for seat, page in enumerate(player.page for player in players):
        assert str(seed) not in json.dumps(page.heard)
        frames = [message["frame"] for message in page.heard if message["type"] == "table"]
        changes = [each for each in timeline.moments if any(event.kind != "throw" for event in each.events)]
        assert [frame["now"] for frame in frames] == [moment.at_ms for moment in changes]
        for frame, moment in zip(frames, changes, strict=True):
            own, other = frame["seats"]
            assert own["hand"] == list(moment.table.seats[seat].hand)
            assert frame["tops"] == list(moment.table.tops)[:: (-1) ** seat]
            assert (set(other["hand"]) <= {52, None}, other["moves"]) == (True, [])
            assert all(set(event) == {"kind", "seat", "move"} for event in frame["events"])
            assert not {(event["kind"], event["seat"]) for event in frame["events"]} & {
                ("throw", 0),
                ("throw", 1),
                ("called_back", 1),
            }
