"""The games that the page runs itself: practice, records, the daily deal, challenges, and what is kept."""

import datetime
import hashlib
import json
import random

import pytest

from speed_env import Replay
from speed_env.rules import PRESETS
from speed_play.coach import daily
from speed_play.page.facts import facts
from speed_play.page.menu import menu_with
from speed_play.storage.deals import daily_seed
from speed_play.storage.records import GameRecord
from tests import SAMPLES
from tests.play.page.in_node import in_node

RECORDS, GAMES = "speed-page-records", "speed-page-games"
START = """
const sure = (more = {}, opponent = "ladder-sloth") => termsFor(opponent, {seed: 3, ...more});
const said = (person) => remarksOn(person.room.local).remarks.join(" ");
const hasAPlay = (person) => () => movesOf(person.game, 0).length > 0 && person.game.now > 0;
"""


def at_the_table(body, data=None, **given):
    return in_node(START + body, data, **given)


def test_a_win_sets_a_best_time_and_same_rank_has_its_own_but_other_house_rules_none():
    said = at_the_table("""
        const {quick} = DATA.presets, said_ = [];
        for (const [rules, gapMs] of [[quick, 60], [quick, 200], [quick, 20], [{...quick,
          same_rank: true}, 200],
            [{...quick, wrap: false}, 20], [{...quick, rounds_to_win: 2}, 20]]) {
          said_.push(said(await new Person(sure({rules}, "easy@2000ms")).play(gapMs)));
        }
        return said_;
    """)
    assert [text[:12] for text in said[:4]] == [
        "A new best t",
        "Your best is",
        "A new best t",
        "A new best t",
    ]
    assert said[4:] == ["No best time from a game with house rules."] * 2


@pytest.mark.parametrize(
    ("aid", "practice"),
    [
        ('person.room.send({type: "hint"})', "hints"),
        ('person.room.send({type: "opponent", id: "quick-easy"})', "level"),
        ('person.want("wait")', ""),
        ('person.want("wait").want("play").want("wait")', ""),
        ('person.want("wait").want("play"); await pass(20); person.want("wait")', "pauses"),
        (
            'dispatchEvent(new Event("blur")); person.want("play"); await pass(20);' * 3,
            "",
        ),
        ("for (let n = 0; n < 9; n++) person.press([0, null])", "mashing"),
    ],
)
def test_practice_is_judged_as_in_the_window_and_outlasts_a_reload(aid, practice):
    found = at_the_table(f"""
        const person = new Person(sure());
        await person.play(50, hasAPlay(person));
        {aid};
        dispatchEvent(new Event("pagehide"));
        person.room.close();
        await new Person(null, savedGames()[0]).play();
        const [{{practice, result}}] = allRecords();
        return [practice, result, standingOf(allRecords()).played, climbed(allRecords())];
    """)
    assert found == [practice, "won", int(not practice), int(not practice)]


def test_a_game_that_is_reloaded_again_and_again_is_the_same_game_and_is_recorded_once():
    straight, reloaded, records = at_the_table("""
        const replays = [], terms = sure({ruleSet: "classic", rules: DATA.presets.classic},
          "champion-2@900ms");
        for (const reloads of [false, true]) {
          let person = new Person(terms);
          while (person.game.phase !== "over") {
            const [move] = movesOf(person.want("play").game, 0);
            if (move) person.press(move);
            for (const until = person.game.now + 700; person.game.now < until && isRunning(person.game);
              ) await pass(10);
            if (!reloads) continue;
            dispatchEvent(new Event("pagehide"));
            person.room.close();
            await pass(3_600_000, 600_000);
            person = new Person(null, savedGames()[0]);
          }
          replays.push(person.room.local.replay());
        }
        return [...replays, allRecords().length];
    """)
    assert (reloaded, records) == (straight, 2)
    assert Replay.from_json(reloaded).timeline().moments[-1].table.round > 0


def test_a_pause_that_nobody_asked_for_hides_the_cards_and_a_stall_gives_the_bot_no_time():
    assert at_the_table("""
        const person = new Person(sure({}, "hard")).want("play"), found = [];
        await pass(60_000, 60_000);
        found.push(person.game.now);
        for (const pause of [() => person.want("wait"), () => dispatchEvent(new Event("blur"))]) {
          person.want("play"), pause(), await pass(5000);
          found.push(person.last("room").local.showsCards);
        }
        return [...found, person.game.now, person.last("table").frame.seats[1].hand];
    """) == [250, True, False, 250, [52] * 5]


def test_two_tabs_go_on_from_each_others_moves_and_count_a_game_once():
    assert at_the_table("""
        const first = new Person(sure());
        await first.play(50, () => first.game.now > 500);
        dispatchEvent(new Event("blur"));
        const [second, third] = [new Person(null, savedGames()[0]), new Person(null, savedGames()[0])];
        await second.play(50, () => second.game.now > 2000);
        dispatchEvent(new Event("blur"));
        const hasFollowed = first.want("play").game.now === second.game.now;
        await first.play();
        first.room.send({type: "leave"});
        await third.want("play");
        return [hasFollowed, third.heard.at(-1).type, allRecords().length];
    """) == [True, "closed", 1]


def test_a_game_that_was_given_up_in_another_tab_goes_on_as_practice():
    assert at_the_table("""
        const first = new Person(sure());
        await first.play(50, () => first.game.now > 500);
        dispatchEvent(new Event("blur"));
        new Person(null, savedGames()[0]).room.send({type: "leave"});
        await first.play();
        return allRecords().map(({practice}) => practice);
    """) == ["repeat"]


def test_of_two_browsers_first_tries_at_one_deal_only_the_earlier_counts():
    assert at_the_table("""
        await new Person(dailyTerms()).play();
        const file = recordsFile();
        localStorage.removeItem("speed-page-records");
        await new Person(dailyTerms()).play(20);
        loadRecords(file);
        return allRecords().map(({practice, daily}) => [practice, daily !== null]);
    """) == [["", True], ["repeat", False]]


def test_a_link_to_tomorrows_daily_deal_is_the_try_at_that_day_and_yesterdays_is_not():
    body = "return [-1, 1].map((days) => challengeIn(codeOf(dailyTerms(today(days)), null)).kind)"
    assert in_node(body) == ["challenge", "daily"]


def test_a_replay_names_every_opponent_of_a_game_whose_level_changed():
    replay = at_the_table("""
        const person = new Person(sure()).want("play");
        await pass(3000);
        person.room.send({type: "opponent", id: "expert"});
        return (await person.play()).room.local.replay();
    """)
    assert Replay.from_json(replay).names == ("You", "Sloth, then Expert")


def test_the_daily_deal_its_streak_and_its_line_are_the_windows():
    rng, first = random.Random(1), datetime.date(2027, 2, 20)
    days = [(first + datetime.timedelta(count)).isoformat() for count in range(40)]
    played = [
        GameRecord(
            "", "quick", "", rng.choice(["won", "lost", "draw"]), rng.randrange(10**5), None, True
        )._replace(
            daily=day,
            practice=rng.choice(["", "", "", "hints"]),
            margin=rng.randint(1, 3),
            presses=23,
            wrong_presses=3,
        )
        for day in days
        if rng.random() < 0.8
    ]
    games = [each._asdict() | {"timeMs": each.time_ms, "presses": [20, 3]} for each in played]
    seeds, streaks, lines = in_node(
        """const {days, games} = given;
        return [days.map((day) => dailyTerms(day).seed), days.map((day) => streakOf(games, day)),
          games.map(dailyLine)];""",
        days=days,
        games=games,
    )
    assert seeds == list(map(daily_seed, days))
    assert streaks == [daily.streak(played, day) for day in days]
    assert lines == list(map(daily.share_line, played))


def test_the_pages_sha256_is_sha256():
    texts = ["é" * length + "x" * (length % 2) for length in range(70)]
    expected = [int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) for text in texts]
    assert in_node("return given.texts.map((text) => hashOf(text, 48))", texts=texts) == expected


def test_a_deal_that_was_seen_is_practice_and_a_challenge_with_todays_deal_is_the_try_that_counts():
    assert at_the_table("""
        const code = codeOf(dailyTerms(), 12_340), {kind, isRepeat, toBeatMs} = challengeIn(code);
        new Person(challengeIn(code)).want("play").room.send({type: "leave"});
        const own = await new Person(sure()).play();
        return [kind, isRepeat, toBeatMs, dailyTerms().isRepeat,
          challengeIn(codeOf(own.room.local.notes.terms, null)).isRepeat];
    """) == ["daily", False, 12_340, True, True]


def test_a_challenge_says_by_how_much_it_was_met_and_takes_no_rung():
    beaten, missed, rung = at_the_table("""
        const {now} = (await new Person(sure()).play()).game, found = [];
        for (const toBeatMs of [now + 40, now - 1500]) {
          localStorage.removeItem("speed-page-records");
          found.push(said(await new Person(challengeIn(codeOf(sure(), toBeatMs))).play()));
        }
        return [...found, climbed(allRecords())];
    """)
    assert (beaten[:8], beaten[-10:], missed[:10], missed[-9:]) == (
        "You beat",
        "by 0.04\xa0s!",
        "You missed",
        "by 1.5\xa0s.",
    )
    assert rung == 0


def test_a_code_gives_back_any_game_however_it_is_typed_and_a_slip_is_never_another_game():
    data, rng = (
        facts(menu_with(["champion@hard,jitter=0", str(SAMPLES / "policy-v1.npz")]), PRESETS, "file"),
        random.Random(2),
    )
    opponents, games = [*data["players"], "expert@100ms", "quick-easy@2000ms"], []
    for opponent in opponents * 3:
        name = rng.choice([*PRESETS])
        house = {
            "wrap": rng.random() < 0.5,
            "same_rank": rng.random() < 0.5,
            "rounds_to_win": rng.randint(1, 50),
        }
        terms = {"ruleSet": name, "rules": data["presets"][name] | house, "opponent": opponent}
        games.append(terms | {"seed": rng.getrandbits(48), "toBeatMs": rng.choice([None, 10, 2_621_430])})
    found = in_node(
        """return given.games.map((game, place) => {
          const code = codeOf(game, game.toBeatMs), at = place % 6;
          const typed = [code.toLowerCase().replaceAll("-", " ").replaceAll("0", "o").replaceAll("1", "l"),
            `Can you beat 0:12.3? https://example.org/speed.html#challenge=${code}\\nGood luck!`];
          const slip = code.slice(0, at) + (code[at] === "7" ? "8" : "7") + code.slice(at + 1);
          try { challengeIn(slip); } catch ({message}) { return [typed.map(challengeIn), message]; }
        });""",
        data,
        games=games,
    )
    for game, (read, complaint) in zip(games, found, strict=True):
        assert [{name: terms[name] for name in game} for terms in read] == [game, game]
        assert "slip" in complaint


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('"ABC"', "this has 3"),
        ('"x".repeat(1001)', "over 1000"),
        ('codeOf(sure({}, "policy-1@9ms"), null)', "lacks"),
    ],
)
def test_a_code_that_cannot_be_played_says_why(text, complaint):
    assert complaint in at_the_table(
        f"try {{ challengeIn({text}); }} catch ({{message}}) {{ return message; }}"
    )


def sample():
    return json.loads((SAMPLES / "page-v1.json").read_text("utf-8"))


def stored_sample():
    return {name: json.dumps(content) for name, content in sample().items() if name != "challenge"}


def test_what_the_first_release_kept_and_its_codes_still_open():
    found = in_node(
        """const {opponent, seed, toBeatMs} = challengeIn(given.code), person = new Person(null,
          savedGames()[0]);
        const kept = [settings.name, standingOf(allRecords()), climbed(allRecords()), person.game.now,
          keeping.trouble];
        return [...kept, [opponent, seed, toBeatMs], (await person.play()).room.local.replay()];""",
        stored=stored_sample(),
        code=sample()["challenge"],
    )
    best_ms = sample()[RECORDS]["games"][0]["timeMs"]
    standing = {"played": 1, "won": 1, "bestMs": best_ms, "fastestRoundMs": best_ms}
    assert found[:-1] == [
        "Ann",
        standing,
        1,
        sample()[GAMES]["games"][0]["now"],
        "",
        ["expert@600ms", 5, 12_340],
    ]
    assert Replay.from_json(found[-1]).ending == "won"


@pytest.mark.parametrize(
    ("text", "trouble", "is_in_place"),
    [
        ('{"format": "speed-page-records", "version": 2}', "newer", True),
        ('{"format": "spe', "damaged", False),
    ],
)
def test_records_that_cannot_be_read_are_never_lost_and_the_game_goes_on(text, trouble, is_in_place):
    items, said, count = at_the_table(
        "await new Person(sure()).play(); return [localStorage.items, keeping.trouble, allRecords().length];",
        stored={RECORDS: text},
    )
    assert (trouble in said, count, text in items.values(), items[RECORDS] == text) == (
        True,
        1,
        True,
        is_in_place,
    )


def test_a_full_storage_says_so_and_the_records_can_still_be_saved_to_a_file():
    said, file = at_the_table("""
        localStorage.setItem = () => { throw new Error("full"); };
        await new Person(sure()).play();
        return [keeping.trouble, recordsFile()];
    """)
    assert ("no room" in said, len(json.loads(file)["games"])) == (True, 1)


def test_loading_a_file_adds_its_games_once_and_a_damaged_one_changes_nothing():
    rng, good = random.Random(3), sample()[RECORDS]
    values = [None, -1, 0.5, "x" * 501, [], {}, [[]], "__proto__"]
    texts = [
        "",
        "[]",
        "null",
        json.dumps(good)[:-9],
        json.dumps(good | {"version": 2}),
        json.dumps(good | {"seen": ["1"]}),
    ]
    for field in good["games"][0]:
        wrong = [
            each for each in values if each is not None or field not in ("fastestRoundMs", "margin", "daily")
        ]
        wrong = wrong[:-1] if field in ("key", "playedAt", "opponent", "label") else wrong
        texts.append(json.dumps(good | {"games": [good["games"][0] | {field: rng.choice(wrong)}]}))
    complaints, counts = at_the_table(
        """await new Person(sure()).play();
        const complaints = given.texts.map((text) => { try { loadRecords(text); } catch ({message}) {
          return message; } });
        return [complaints, [allRecords().length, loadRecords(given.good), loadRecords(given.good),
          loadRecords(recordsFile())]];""",
        texts=texts,
        good=json.dumps(good, indent=2).replace("\n", "\r\n"),
    )
    assert counts == [1, len(good["games"]), 0, 0]
    assert complaints[0] == "it is empty"
    assert all(complaints[:6])
    assert complaints[6:] == [f"game 1 has no valid “{field}”" for field in good["games"][0]]


def test_each_figure_belongs_to_the_round_or_to_the_match_and_says_whose_it_is():
    round_, match = at_the_table("""
        const terms = sure({ruleSet: "classic", rules: DATA.presets.classic, names: ["Ann", "Bo"]}, null);
        const person = new Person(terms), panels = [];
        while (person.game.phase !== "over") {
          person.want("play");
          for (const seat of [0, 1]) {
            const [slot, pile] = movesOf(person.game, seat)[0] ?? [];
            if (slot >= 0) person.room.send({type: "press", seat, slot, pile, held: 0});
          }
          await pass(100);
          if (!isRunning(person.game)) panels.push(panelWords(person.last("room"), person.last("table")));
        }
        return [panels[0], panels.at(-1)].map(({figures}) => figures.map(([caption]) => caption));
    """)
    assert round_ == ["Round time", "Won by"]
    assert match == ["Time", "Rounds", "Ann: accuracy", "Bo: accuracy"]
