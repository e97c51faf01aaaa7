import pytest

from speed_agents.tournament import check
from tests.agents.helpers import ANY_CARD, speed, write_bot

CRASH_WITHOUT_A_CORE_FILE = (
    "import ctypes, resource as r; r.setrlimit(r.RLIMIT_CORE, (0, 0)); ctypes.string_at(0)"
)


def verdicts(ran):
    rows = (line.split() for line in ran.out.splitlines() if line[2] != " " and line.startswith("  "))
    return {topic: verdict for verdict, topic, *_ in rows}


def test_a_sound_bot_passes_everything(tmp_path):
    ran = speed("check", write_bot(tmp_path / "bot.py"), "--games", 20, "--move-timeout", 60)
    assert verdicts(ran) == dict.fromkeys(("loads", "plays", "legal", "speed", "repeats", "wins"), "ok")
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
    choose = "time.sleep(0.01); ASKED.append(1); return view.moves[0] if len(ASKED) > 1 else None"
    write_bot(tmp_path / "bot.py", choose, top="ASKED = []")
    ran = speed("check", "bot.py@10ms", "--seed", 1, "--move-timeout", 60)
    assert (ran.status, verdicts(ran)["speed"], verdicts(ran)["repeats"]) == (0, "note", "note")
    assert "2 rounds without a failure" in ran.out


def test_several_players_are_checked_in_turn():
    ran = speed("check", "champion", "easy", "--games", 4)
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "2 of 2 are ready for a tournament.")
