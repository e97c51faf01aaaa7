"""`--out`, and the command around it."""

import asyncio
import codecs
import errno
import os
import shutil
import signal
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import pytest

from speed_play.web import network
from speed_play.web.played_game import Row, load_rows
from tests import ROOT, SAMPLES
from tests.agents.helpers import refusal, speed, started, wait_for
from tests.games import AHEAD, TWO_RUNS
from tests.play.web.pages import Page, Player, start
from tests.play.web.serving import KEPT, deal, in_skipped_time, kept_replays, kept_rows, serving

TABLE = KEPT / "games.csv"


async def win(site, name=""):
    page = await site.against(name=name)
    Player(page)
    await page.result()


async def hear(site, words):
    while not any(words in line for line in site.said):
        await asyncio.sleep(1)


@pytest.fixture(autouse=True)
def _short_games(monkeypatch):
    deal(monkeypatch, TWO_RUNS)


@pytest.mark.parametrize("out", [None, KEPT])
@in_skipped_time
async def test_a_host_chooses_the_house_rules_unless_the_games_are_kept(out):
    async with serving(out=out) as site:
        page = await site.open(start("friend", house_rules={"same_rank": True}))
        if out:
            assert "sets the rules itself" in await page.ended()
        else:
            assert (await page.until(lambda: page.room))["rules"]["same_rank"]


@in_skipped_time
async def test_a_server_with_house_rules_says_so_and_lets_a_bot_play_ahead(monkeypatch):
    deal(monkeypatch, AHEAD[26:] + AHEAD[:26])
    async with serving("expert-2@900ms", house_rules={"play_ahead": True, "rounds_to_win": 1}) as site:
        async with site.session.get(site.url) as response:
            menu = await response.text()
        page = await site.against("Expert 2")
        Player(page)
        await page.result()
    assert ("plays by house rules" in menu, page.room["rules"]["play_ahead"]) == (True, True)
    assert kept_rows()[0]["rules"] == "quick play_ahead=true"
    (replay,) = kept_replays()
    assert [player.plays_ahead for player in replay.players] == [False, True]
    assert {event.seat for event in replay.timeline().events if event.is_ahead} == {1}


@in_skipped_time
async def test_names_stay_text_in_the_table_and_the_terminal():
    async with serving() as site:
        await win(site, '=1+1,"\x1b[2J\r\n\u202eZoë')
    assert kept_rows()[0]["player"] == "'=1+1,\"[2JZoë"
    assert site.said[0].startswith('=1+1,"[2JZoë against quick-easy: won, 0:0')
    assert TABLE.read_bytes().startswith(codecs.BOM_UTF8)


@pytest.mark.parametrize(
    "resave",
    [lambda text: text, lambda text: text.replace(b"\r\n", b"\n").rstrip().removeprefix(codecs.BOM_UTF8)],
)
@in_skipped_time
async def test_a_folder_of_version_1_is_added_to_also_after_an_editor_saved_it(resave):
    shutil.copytree(SAMPLES / "games-v1", KEPT)
    before = kept_rows()
    TABLE.write_bytes(resave(TABLE.read_bytes()))
    async with serving() as site:
        await win(site, "Zoë")
    assert (kept_rows()[:-1], kept_rows()[-1]["player"]) == (before, "Zoë")
    assert [replay.end_ms for replay in kept_replays()][:1] == [int(before[0]["time_ms"])]


RESAVED = {
    "cp1252": lambda text: text.encode("cp1252"),
    "semicolons": lambda text: text.replace(",", ";").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "no quotes": lambda text: text.replace('"', "").encode(),
    "a row less": lambda text: text.splitlines(keepends=True)[0].encode(),
}


@pytest.mark.parametrize("how", RESAVED)
@pytest.mark.parametrize("is_running", [False, True])
@in_skipped_time
async def test_a_table_that_was_saved_again_is_set_aside_whole_and_the_new_one_has_every_game(
    how, is_running
):
    async with serving() as site:
        await win(site, "Zoë")
    changed = RESAVED[how](TABLE.read_bytes().decode("utf-8-sig"))
    if not is_running:
        TABLE.write_bytes(changed)
    async with serving() as site:
        if is_running:
            TABLE.write_bytes(changed)
        await win(site, "さくら")
    assert [row["player"] for row in kept_rows()] == ["Zoë", "さくら"]
    assert [path.read_bytes() for path in KEPT.glob("games.changed-*.csv")] == [changed]
    assert sum("set aside as games.changed-1.csv" in line for line in site.said) == 1


@in_skipped_time
async def test_an_unreadable_old_table_is_set_aside_and_its_games_come_in_once_it_is_saved_properly():
    shutil.copytree(SAMPLES / "games-v1", KEPT)
    before, original = kept_rows(), TABLE.read_bytes()
    TABLE.write_bytes(original.replace(b",", b";"))
    async with serving() as site:
        await win(site, "Zoë")
    assert ("lacks 3 games" in site.said[0] and "between commas" in site.said[0], len(kept_rows())) == (
        True,
        1,
    )
    TABLE.write_bytes(original)
    async with serving():
        assert (kept_rows()[:-1], kept_rows()[-1]["player"]) == (before, "Zoë")


@pytest.mark.parametrize("sample", ["games-v1", "games-v2"])
@in_skipped_time
async def test_a_stored_folder_gives_the_very_same_table_and_a_deleted_game_leaves_it(sample):
    shutil.copytree(SAMPLES / sample, KEPT)
    original = TABLE.read_bytes()
    for _ in range(2):
        async with serving() as site:
            assert TABLE.read_bytes() == original
        shutil.rmtree(KEPT / "games")
    assert (site.said[0][:7], list(KEPT.glob("games.changed*"))) == ("Took in", [])
    (KEPT / "replays" / f"{(gone := kept_rows()[0]['game'])}.json").unlink()
    async with serving() as site:
        assert ("leaves out 1 game " in site.said[1], gone in TABLE.read_text("utf-8")) == (True, False)
    assert (KEPT / "games.changed-1.csv").read_bytes() == original


@in_skipped_time
async def test_a_doubled_row_or_a_copied_file_counts_once_and_a_rewritten_date_is_not_taken_in():
    shutil.copytree(SAMPLES / "games-v1", KEPT)
    before, original = kept_rows(), TABLE.read_bytes()
    TABLE.write_bytes(original.replace(b"2026-12-27T12:42:22+00:00", b"27/12/2026 12:42"))
    async with serving() as site:
        assert ("row 2 has a cell" in site.said[0], kept_rows()) == (True, [])
    TABLE.write_bytes(original + original.splitlines(keepends=True)[-1])
    async with serving():
        assert kept_rows() == before
    file = next(KEPT.glob("games/*.json"))
    file.with_stem(f"{file.stem}_backup").write_text(file.read_text().replace('"won"', '"lost"'))
    async with serving() as site:
        assert ("passed over" in site.said[0], kept_rows()) == (True, before)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("games.csv", ",".join(Row._fields) + ",more\r\n3,", "newer than this release"),
        ("games/a.json", '{"format": "speed-game", "version": 3}', "newer than this release"),
        ("games/a.json", '{"format": "speed-game", "version": 2, "rows": [{}]}', "a.json: rows[0]"),
    ],
)
def test_a_newer_folder_or_a_damaged_game_is_left_alone(name, content, message):
    (KEPT / "games").mkdir(parents=True)
    (KEPT / name).write_bytes(content.encode())
    assert message in refusal("serve", "--port", 0, "--out", KEPT)
    assert (KEPT / name).read_bytes() == content.encode()


@in_skipped_time
async def test_a_game_is_in_the_folder_from_its_deal_on_and_who_stays_away_is_seen_to_have_left():
    async def on_disk():
        await asyncio.sleep(3)
        site.server._games_folder._thread.submit(lambda: None).result()
        (row,) = load_rows(*KEPT.glob("games/*.json"))
        return row.result, row.cards_left

    async with serving("easy@4000ms") as site:
        page = await site.against("Easy at 4 s")
        assert await on_disk() == ("unfinished", 20)
        page.press(0, 0)
        assert await on_disk() == ("unfinished", 19)
        await page.close()
        assert await on_disk() == ("away", 19)
        await asyncio.sleep(30)
        assert await on_disk() == ("left", 19)


@pytest.fixture
def disk(monkeypatch):
    """While it is full, what is written under `full` does not get there."""
    state, fsync = SimpleNamespace(full=None), os.fsync

    def sync(descriptor):
        written = [path for path in Path(state.full or "nothing").rglob("*") if path.is_file()]
        if any(os.path.samestat(path.stat(), os.fstat(descriptor)) and state.fails(path) for path in written):
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    state.fails = lambda path: True
    monkeypatch.setattr(os, "fsync", sync)
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    return state


@pytest.mark.parametrize("part", [".games.csv.", ".json."])
@in_skipped_time
async def test_games_wait_out_a_full_disk_and_none_is_written_twice(monkeypatch, disk, part):
    monkeypatch.setattr("speed_play.web.games_folder._EXPORTS_SHARE", 1e9)
    async with serving() as site:
        disk.full, disk.fails = KEPT, lambda path: part in path.name
        for name in ("first", "second"):
            await win(site, name)
        await hear(site, "No space left on device")
        disk.full = None
        await hear(site, "Saving works again")
    assert [row["player"] for row in kept_rows()] == ["first", "second"]
    assert (len(kept_replays()), sum("No space" in line for line in site.said)) == (2, 1)


@pytest.mark.parametrize("full", [KEPT, Path()])
@in_skipped_time
async def test_at_the_end_unsaved_games_go_to_another_folder_or_to_the_terminal(disk, full):
    async with serving() as site:
        disk.full = full
        await win(site, "Ann")
    (rescue,) = Path().glob("speed-games-*")
    assert kept_rows() == []
    if full == KEPT:
        assert (rescue.name in site.said[-1], kept_replays(rescue)[0].names[0]) == (True, "Ann")
    else:
        assert ('"Ann",0,"quick-easy"' in site.said[-1], '"throws"' in site.said[-1]) == (True, True)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize(
    ("stop", "sigint"), [("SIGINT", signal.SIG_DFL), ("SIGTERM", signal.SIG_IGN), ("SIGKILL", signal.SIG_DFL)]
)
@pytest.mark.long
def test_the_command_prints_its_link_to_a_pipe_and_loses_no_game_when_it_is_stopped(stop, sigint):
    async def play(url):
        async with aiohttp.ClientSession() as session:
            page = await Page.open(session, url, start(opponent="Hard at 4 s"))
            await page.until(lambda: page.table)
            Player(page)
            wait_for(lambda: stop != "SIGKILL" or kept_rows())
            for _ in range(3):
                server.send_signal(getattr(signal, stop))
                await asyncio.sleep(0.01)
            reason = await page.ended()
        while server.poll() is None:  # As under a finger that stays on Ctrl-C.
            server.send_signal(getattr(signal, stop))
            await asyncio.sleep(0.01)
        return reason

    command = ("-m", "speed_play", "serve", "hard@4000ms", "--port", 0, "--out", KEPT)
    with started(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, sigint)) as server:
        url = server.stdout.readline().split()[-1].rstrip("/")
        assert "another process is keeping games" in refusal("serve", "--port", 0, "--out", KEPT)
        reason = asyncio.run(play(url))
        out, err = server.stdout.read(), server.communicate()[1]
    if stop != "SIGKILL":
        assert (reason, server.returncode, err) == ("The server was stopped.", 0, "")
        assert out.splitlines()[-1] == "Stopped. Games kept in kept: 1."
    assert "hard@4000ms is “Hard at 4 s”" in out
    assert [(row["opponent"], row["result"]) for row in kept_rows()] == [("hard@4000ms", "unfinished")]


def test_what_cannot_be_served_is_refused_with_its_cause():
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "in use by another program" in refusal("serve", "--port", other.getsockname()[1])
    Path("a file").touch()
    for arguments, message in {
        ("--port", 65_536): "--port must be",
        ("--port", 0, "hrad"): "did you mean 'hard'",
        ("--port", 0, "hard@9000ms"): "give it faster reflexes",
        ("--port", 0, "--out", "a file"): "a file",
        ("--port", 0, *(f"hard@{time}ms" for time in range(100, 131))): "takes 30 players",
    }.items():
        assert message in refusal("serve", *arguments)


def test_lan_lists_the_interfaces_and_shows_a_code_for_the_likeliest(monkeypatch):
    addresses = ["127.0.0.1", "172.17.0.1", "169.254.3.3", "192.168.1.20"]
    adapters = [SimpleNamespace(ips=[SimpleNamespace(ip=each, is_IPv4=True)]) for each in addresses]
    asked, create_server = [], socket.create_server
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(
        socket, "create_server", lambda at: asked.append(at) or create_server(("127.0.0.1", 0))
    )
    monkeypatch.setattr(asyncio, "run", lambda work: work.close())
    first, *rest = speed("serve", "--lan").out.splitlines()
    assert (asked, first[:29]) == ([("0.0.0.0", 8052)], "Speed is at http://192.168.1.")
    assert sum("\x1b[7m" in line for line in rest) >= 25
    assert [line.split("//")[1][:10] for line in rest if "//" in line] == ["172.17.0.1"]
    del adapters[1:]
    assert "on no network" in refusal("serve", "--lan")


def test_the_manual_lists_every_column():
    manual = (ROOT / "docs" / "formats" / "games.md").read_text("utf-8")
    assert [name for name in Row._fields if f"`{name}`" not in manual] == []
