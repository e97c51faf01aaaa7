import hashlib
import io
import os
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from speed_agents import evaluate
from speed_agents.policies import entry_files
from speed_agents.tournament.entering import archives
from speed_agents.tournament.entering.field import Field
from speed_agents.tournament.scratch import scratch_space
from speed_env import Reflexes
from tests import CHAMPION, posix_only
from tests.agents.helpers import by_name, speed, tournament, write_bot, write_files
from tests.damage import damaged_bytes

BOT = "from speed_agents import Bot\nclass Mine(Bot):\n    def choose(self, view): return view.moves[0]\n"
STUB = "import bot\nfrom speed_agents import Bot\nclass Stub(Bot):\n    def choose(self, view): pass\n"
REUSING_THE_FOLDER = settings(max_examples=60, suppress_health_check=list(HealthCheck))
WITH_LINKS = posix_only("a link needs a privilege on Windows")


def native(*texts):
    return [text.replace("/", os.sep) for text in texts]


def entered(*players, classes=(), excluded=()):
    with scratch_space() as scratch:
        field = Field(scratch, excluded=excluded)
        for folder in classes:
            field.add_class(folder)
        for player in players:
            field.add(player)
        return {entrant.name: entrant for entrant in field.finished()}, list(map(str, field.notes))


def zipped(files, **options):
    with zipfile.ZipFile(data := io.BytesIO(), "w", **options) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def hand_in(data):
    write_files("class", {"ann.zip": ""}).joinpath("ann.zip").write_bytes(data)
    return entered(classes=["class"])


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"bot.py": BOT, "test_bot.py": STUB, "old.py": BOT, "main.py": BOT}, "bot.py"),
        ({"main.py": BOT, "old.py": BOT}, "main.py"),
        ({"main.py": "import clever", "clever.py": BOT}, "clever.py"),
        ({"src/clever.py": BOT, "tests/stubs.py": STUB, "notes.txt": ""}, "src/clever.py"),
        ({"bot.toml": "bot = 'v2.py:Mine'", "bot.py": BOT, "v2.py": BOT}, "bot.toml"),
        ({"final (2)/Bot.py": BOT, "final (2)/old/bot.py": BOT}, "final (2)/Bot.py"),
        ({"ann/bot.py": BOT, "ann/env/pyvenv.cfg": "", "ann/env/main.py": BOT}, "ann/bot.py"),
    ],
)
def test_a_folder_or_its_zip_is_exactly_one_entry_with_all_its_files(files, main):
    write_files("class/bob", files)
    entrants, notes = hand_in(zipped(files | {"__MACOSX/._bot.py": BOT, ".DS_Store": "", "empty/": ""}))
    ann, bob = entrants["ann"].files, entrants["bob"].files
    assert (ann.main, bob.main) == (main, main)
    assert all(f"{main} is its entry, and not" in note for note in notes)
    assert ann.hashes == bob.hashes
    assert set(ann.hashes) == {name for name in files if "/env/" not in name}


@pytest.mark.parametrize(
    "data", [zipped({"ann\\src\\bot.py": BOT}), zipped({"upload.zip": zipped({"ann/src/bot.py": BOT})})]
)
def test_backslashes_and_a_zip_in_a_zip_are_taken(data):
    assert hand_in(data)[0]["ann"].files.main == "ann/src/bot.py"


def tarred(files, mode="w:gz", links=None):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
        for name, (kind, target) in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return data.getvalue()


def test_a_tar_and_a_lone_file_are_entries_and_the_file_takes_nothing_with_it():
    folder = write_files(
        "class", {"ann.py": f"import bob\n{BOT}", "bob.py": BOT, "ann.csv": "", "test.py": BOT}
    )
    for suffix, mode in {
        "tar": "w",
        "tar.gz": "w:gz",
        "TGZ": "w:gz",
        "tar.bz2": "w:bz2",
        "tar.xz": "w:xz",
    }.items():
        (folder / f"{mode[2:]}{suffix[:3]}.{suffix}").write_bytes(tarred({"./x/bot.py": BOT}, mode))
    shutil.copy(CHAMPION, "class/cy.npz")
    entrants, notes = entered(classes=["class"], excluded=["ann.csv"])
    assert {name: list(each.files.hashes) for name, each in entrants.items()} == {
        **{name: [f"{name}.py"] for name in ("ann", "bob", "test")},
        **{name: ["x/bot.py"] for name in ("tar", "gztar", "gzTGZ", "bz2tar", "xztar")},
        "cy": ["cy.npz"],
    }
    assert (len(notes), all(each.is_confined for each in entrants.values())) == (1, True)


@WITH_LINKS
def test_an_entry_has_all_its_folders_and_inner_links_but_no_history_cache_or_secret(tmp_path):
    kept = {"bot.py": BOT, "node_modules/p/cli.js": "", "src/__generated__/a.js": "", ".npmrc": ""}
    files = kept | dict.fromkeys(
        (".git/HEAD", "src/__pycache__/a.pyc", ".env", "e/pyvenv.cfg", "e/lib/a.py"), ""
    )
    links = {"node_modules/.bin/cli": (tarfile.SYMTYPE, "../p/cli.js"), "lib": (tarfile.SYMTYPE, "src")}
    write_files("class/ann", files).joinpath("logs").mkdir()
    Path("class/ann/node_modules/.bin").mkdir()
    for name, (_, target) in links.items():
        os.symlink(target, f"class/ann/{name}")
    Path("class/bob.tgz").write_bytes(tarred(files, links=links | {"logs": (tarfile.DIRTYPE, "")}))
    (field := Field(tmp_path)).add_class("class")
    for copy in (entrant.files for entrant in field.entrants):
        assert set(copy.hashes) == {*kept, "node_modules/.bin/cli"}
        assert [os.readlink(copy.folder / name) for name in links] == ["../p/cli.js", "src"]
        assert (copy.folder / "logs").is_dir()
    assert len(field.entrants) == 2


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (tarred({"bot.py": BOT, "../out.py": ""}), "would lie outside it"),
        pytest.param(
            tarred({"bot.py": BOT}, links={"a": (tarfile.SYMTYPE, "/")}),
            "link that leads outside",
            marks=WITH_LINKS,
        ),
        pytest.param(
            tarred({"bot.py": BOT, "a/x": ""}, links={"a": (tarfile.SYMTYPE, "..")}),
            "cannot be unpacked",
            marks=WITH_LINKS,
        ),
        (tarred({"bot.py": BOT, "a/" * 300 + "x": ""}), "a path in it is too long"),
        (tarred({"bot.py": BOT, ".git/big": "0" * 200_000}), "the limit for an archive"),
        (tarred({"bot.py": BOT})[:-30], "cannot be unpacked"),
        (zipped({"bot.py": BOT}), "cannot be unpacked"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_any_other_tar_is_left_out_with_the_cause(data, why, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_BYTES", 100_000)
    write_files("class", {"ann.tgz": ""}).joinpath("ann.tgz").write_bytes(data)
    entrants, (note,) = entered(classes=["class"])
    assert (entrants, bool(re.search(why, note))) == ({}, True)


@REUSING_THE_FOLDER
@given(st.data())
def test_a_damaged_tar_is_entered_or_left_out_with_a_note(data):
    Path("whole.tar").write_bytes(tarred({"ann/bot.py": BOT}, "w")[:1_536])
    write_files("class", {"ann.tar": ""}).joinpath("ann.tar").write_bytes(
        data.draw(damaged_bytes(Path("whole.tar")))
    )
    entrants, notes = entered(classes=["class"])
    assert len(entrants) + len(notes) == 1


def a_link():
    link = zipfile.ZipInfo("bot.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({link: "../elsewhere.py"})


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (zipped({"a.py": BOT, "b.py": BOT}), "it has several bots (a.py, b.py): name one in a bot.toml"),
        (zipped({"essay.pdf": ""}), "no other bot or policy, but essay.pdf"),
        (zipped({"bot.py": BOT, "../out.py": ""}), "'../out.py', which would lie outside it"),
        (zipped({"bot.py": BOT, "C:\\out.py": ""}), "which would lie outside it"),
        (zipped({"bot.toml": "bot = '../bob/bot.py'"}), "this folder has no such file"),
        (zipped({"bot.py": BOT, "big": "0" * 2_001}, compression=zipfile.ZIP_DEFLATED), "it is too large"),
        (zipped({"bot.py": BOT}, compression=zipfile.ZIP_BZIP2), "other than deflate"),
        (zipped({"bot.py": BOT})[:-9], "ann.zip cannot be unpacked"),
        pytest.param(a_link(), "'bot.py' is a link", marks=WITH_LINKS),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_any_other_hand_in_is_left_out_with_the_cause(data, why, monkeypatch):
    monkeypatch.setattr(entry_files, "MAX_BYTES", 2_000)
    entrants, (note,) = hand_in(data)
    assert (entrants, note.startswith("left out: ann.zip: ")) == ({}, True)
    assert why in note


@WITH_LINKS
def test_a_link_out_of_an_entrys_folder_is_not_followed():
    write_files(".", {"class/ann/bot.py": BOT, "marks.csv": ""})
    os.symlink("../../marks.csv", "class/ann/data.csv")
    assert entered(classes=["class"]) == ({}, ["left out: ann: data.csv is a link that leads outside it"])


@REUSING_THE_FOLDER
@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "a", "C:", " ", "~", "é", "bot.py"]), min_size=1))
def test_no_name_in_a_zip_reaches_outside_its_entry(tmp_path, parts):
    scratch = Path(tempfile.mkdtemp(dir=tmp_path), "1/2/3")
    scratch.mkdir(parents=True)
    name = "".join(parts)
    name = f"{scratch}{name}" if name.startswith("/") else name
    write_files("class", {"ann.zip": ""}).joinpath("ann.zip").write_bytes(zipped({"bot.py": BOT, name: BOT}))
    field = Field(scratch)
    field.add_class("class")
    written = [path for path in scratch.parents[2].rglob("*") if path.is_file()]
    assert len(field.entrants) + field.refused_hand_ins == 1
    assert all(scratch in path.parents[1:] for path in written)


@REUSING_THE_FOLDER
@given(st.data())
def test_a_damaged_zip_is_entered_whole_or_left_out_with_a_note(data):
    Path("whole.zip").write_bytes(zipped({"ann/bot.py": BOT}, compression=zipfile.ZIP_DEFLATED))
    entrants, notes = hand_in(data.draw(damaged_bytes(Path("whole.zip"))))
    assert len(entrants) + len(notes) == 1
    assert len({*(each.files.hashes[each.files.main] for each in entrants.values()), BOT_HASH}) == 1


BOT_HASH = hashlib.sha256(BOT.encode()).hexdigest()


def test_list_shows_who_would_play_and_who_is_left_out_and_runs_nothing():
    files = {"ann/bot.py": "open('ran', 'w')", "team-1/bot.py": BOT, "bob/bot.py": BOT, "marks.csv": ""}
    write_files("class", files).joinpath("bob.zip").write_bytes(zipped({"bot.py": BOT}))
    options = ("--class", "class", "--exclude", "TEAM-*", "zoe", "--list")
    shown = speed("tournament", *options, "--out", "out").out
    assert [" ".join(line.split()) for line in shown.splitlines()] == [
        "1 would play:",
        "ann bot.py 250ms,chain=150",
        "left out: team-1: --exclude TEAM-*",
        "left out: bob: bob.zip has the same name: remove or --exclude one of the two",
        "left out: bob.zip: bob has the same name: remove or --exclude one of the two",
        "left out: marks.csv: an entry is a folder, a .zip or .tar.gz, a .py file or a policy file",
        "--exclude zoe matches no one",
    ]
    assert speed("check", *options).out == shown
    assert (os.listdir(), list(Path().rglob("ran"))) == (["class"], [])
    assert [list(entered(classes=["class"], excluded=[one])[0]) for one in ("bob/", "bob.zip")] == [
        ["ann", "bob", "team-1"]
    ] * 2


def test_a_tests_stub_never_takes_the_place_of_the_bot():
    write_files("class/team-1", {"bot.py": BOT, "test_bot.py": STUB})
    entrants, notes = entered("class")
    assert (list(entrants), notes) == (
        native("class/team-1/bot.py"),
        native("left out: class/team-1/test_bot.py: it is a test"),
    )
    assert by_name(tournament("--class", "class", "hard", "--games", 4))["team-1"]["forced_plays"] == 0


def test_a_bare_folder_gives_its_bots_and_policies_and_says_what_it_left_out():
    write_bot(Path("all/ann/bot.py"), top="import starter; WEIGHTS = 'w.npz'")
    write_bot(Path("all/v2.py"), top="import v1")
    write_files("all", dict.fromkeys(("ann/starter.py", "v1.py", ".hidden/bot.py", "env/lib/bot.py"), BOT))
    write_files(
        "all", dict.fromkeys(("ann/w.npz", "broken.npz", "bob/essay.txt", "env/pyvenv.cfg", "cy.zip"), "text")
    )
    shutil.copy(CHAMPION, "all/best.npz")
    entrants, notes = entered("all@easy")
    assert list(entrants) == native(
        "all/ann/bot.py@easy", "all/best.npz@easy", "all/v1.py@easy", "all/v2.py@easy"
    )
    assert {entrant.reflexes for entrant in entrants.values()} == {Reflexes(900)}
    assert "broken.npz" in notes.pop(2)
    assert notes == native(
        "left out: all/ann/starter.py: it goes with bot.py",
        "left out: all/ann/w.npz: it goes with bot.py",
        "left out: all/bob: no bot was found in it",
        "left out: all/cy.zip: --class enters archives",
    )


def test_a_runs_folder_is_its_best_policy_and_a_tournament_says_how_to_enter_that_alone():
    write_files("runs/a", {"config.toml": "", "checkpoints/notes.txt": "", "checkpoint.npz": ""})
    write_files("runs/a", {"model.zip": "", "tensorboard/events": ""})
    for name in ("best.npz", "checkpoints/1.npz"):
        shutil.copy(CHAMPION, f"runs/a/{name}")
    entrants, notes = entered("runs/a")
    assert (len(entrants), len(notes)) == (2, 1)
    assert notes[0].endswith(*native("alone, name runs/a/best.npz"))
    assert entered(classes=["runs"])[0]["a"].files.main == "best.npz"
    assert evaluate("runs/a", games=20, seed=1).wins == evaluate("champion", games=20, seed=1).wins
    assert speed("watch", "runs/a@normal", "hard", "--text", "--rules", "quick").status == 0
    assert speed("compare", "runs/a", "hard", "--workers", 1, "--seed", 1).status == 0


HEIR = "from starter import Mine\nclass Better(Mine):\n    speed = 2\n"


@pytest.mark.parametrize(
    ("files", "main", "note"),
    [
        ({"starter.py": BOT, "ann.py": HEIR}, "ann.py", None),
        ({"agent.py": BOT, "main.py": "class Config(tuple): pass"}, "agent.py", None),
        ({"agent.py": BOT, "main.py": STUB.replace("import bot", "import agent")}, None, "agent.py, main.py"),
        ({"agent.py": BOT, "starter/bot.py": BOT}, "starter/bot.py", "is its entry, and not agent.py"),
        ({"test/bot.py": BOT}, "test/bot.py", None),
        ({"bot.py": BOT, "kit/bot.toml": "command = 'node'"}, "bot.py", "and not kit/bot.toml"),
        ({"mine.py": BOT, "kit/bot.toml": "command = 'node'"}, "kit/bot.toml", "and not mine.py"),
        ({"bot.py": BOT, "final.zip": ""}, "bot.py", "and not final.zip"),
        ({"mine.py": BOT, "weights.npz": ""}, "mine.py", "and not weights.npz"),
        ({"e\u0301/bot.py": BOT}, "é/bot.py", None),
    ],
)
def test_starter_code_and_sparring_partners_never_play_unnoticed(files, main, note):
    entrants, notes = hand_in(zipped(files))
    assert [each.files.main for each in entrants.values()] == [main] * bool(main)
    assert [note in each for each in notes] == [True] * bool(note)


def test_in_a_bare_folder_a_bot_that_only_builds_on_starter_code_plays():
    write_files("class/ann", {"starter.py": BOT, "bot.py": HEIR})
    assert [Path(name).name for name in entered("class")[0]] == ["bot.py"]
