import pytest

from speed_agents.tournament import check
from tests.agents.helpers import ANY_CARD, CAN_CONFINE, PATIENCE_S, speed, started, write_bot

CRASH_WITHOUT_A_CORE_FILE = "import faulthandler; faulthandler._sigsegv()"


def verdicts(ran):
    rows = (line.split() for line in ran.out.splitlines() if line[2] != " " and line.startswith("  "))
    return {topic: verdict for verdict, topic, *_ in rows}


def test_a_sound_bot_passes_everything(tmp_path):
    ran = speed("check", write_bot(tmp_path / "bot.py"), "--games", 20, "--move-timeout", 60)
    sound = dict.fromkeys(("loads", "plays", "legal", "speed", "repeats", "wins"), "ok")
    assert verdicts(ran) == sound | {"confined": "ok" if CAN_CONFINE else "note"}
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "It is ready for a tournament.")


@pytest.mark.parametrize(
    ("choose", "topic", "words"),
    [
        ("return return", "loads", "SyntaxError: invalid syntax (bot.py, line 8)"),
        (CRASH_WITHOUT_A_CORE_FILE, "plays", "line 8 in choose"),
        ("return Move(0, 0)", "legal", "it returned Move(slot=0, pile=0)"),
        (f"time.sleep(0.02); {ANY_CARD}", "plays", "it passed the move timeout of 0.01 s"),
    ],
)
def test_a_faulty_bot_fails_with_what_is_wrong(tmp_path, choose, topic, words):
    timeout = 0.01 if "sleep" in choose else 60
    ran = speed(
        "check", write_bot(tmp_path / "bot.py", choose), "--games", 2, "--seed", 1, "--move-timeout", timeout
    )
    assert (ran.status, verdicts(ran)[topic]) == (1, "FAIL")
    assert words in ran.out


def test_a_bot_that_is_slow_and_does_not_repeat_passes_with_notes_after_fewer_games(tmp_path, monkeypatch):
    monkeypatch.setattr(check, "TIME_BUDGET_S", 0)
    write_bot(tmp_path / "bot.py", "time.sleep(0.01); return random.SystemRandom().choice(view.moves)")
    ran = speed("check", "bot.py@10ms", "--seed", 1, "--move-timeout", 60)
    assert (ran.status, verdicts(ran)["speed"], verdicts(ran)["repeats"]) == (0, "note", "note")
    assert "2 rounds without a failure" in ran.out


def test_several_players_are_checked_in_turn():
    ran = speed("check", "champion", "easy", "--games", 4)
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "2 of 2 are ready for a tournament.")


@pytest.mark.parametrize(
    ("top", "init", "notes", "words"),
    [
        ("SEEN = []", "SEEN.clear()", "SEEN", "mixed up in `evaluate`"),
        ("", "MyBot.seen = []", "MyBot.seen", "mixed up in `evaluate`"),
        ("SEEN = []", "pass", "SEEN", "depend on its earlier games"),
        ("", "self.seen = []", "self.seen", ""),
    ],
)
def test_notes_outside_the_instance_are_found_with_the_cure(tmp_path, top, init, notes, words):
    choose = f"{notes}.append(1); return random.Random(len({notes})).choice(view.moves)"
    ran = speed("check", write_bot(tmp_path / "bot.py", choose, top, init), "--games", 40, "--seed", 1)
    assert (ran.status, words in ran.out, "attributes of self" in ran.out) == (0, True, bool(words))


def test_the_global_generator_and_a_cache_are_not_taken_for_notes(tmp_path):
    write_bot(tmp_path / "bot.py", "SEEN[view.hand] = 1; return random.choice(view.moves)", "SEEN = {}")
    assert verdicts(speed("check", "bot.py", "--games", 40, "--seed", 1))["repeats"] == "ok"


def test_a_class_is_not_ready_while_a_hand_in_is_refused(tmp_path):
    write_bot(tmp_path / "class/ann/bot.py", f"print('thinking'); {ANY_CARD}")
    (tmp_path / "class/bob.zip").write_text("no zip")
    ran = speed("check", "--class", "class", "--games", 2)
    assert (ran.status, ran.out.splitlines()[-1]) == (1, "1 of 2 are ready for a tournament.")
    assert "thinking" in ran.out
    assert speed("check", "--class", "class", "--games", 2, "--exclude", "b*").status == 0


@pytest.mark.parametrize(("bot", "status"), [("broken.py", 1), ("missing.py", 2)])
def test_a_closed_pipe_does_not_turn_a_failure_into_success(tmp_path, bot, status):
    write_bot(tmp_path / "broken.py", "return return")
    with started("-m", "speed_play", "check", bot) as process:
        process.stdout.close()
        process.stderr.close()
        assert process.wait(PATIENCE_S) == status
