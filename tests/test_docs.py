"""The manual's code runs, its commands parse, and its links lead somewhere."""

import argparse
import dataclasses
import importlib
import re
import runpy
import shlex

import pytest

import speed_play
from docs import reference
from speed_env import View
from speed_play.cli import COMMANDS, parse_command
from tests import ROOT

PAGES = {
    path.relative_to(ROOT).as_posix(): path
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


def blocks(page, language):
    return re.findall(
        rf"^```(?:{language})\n(.*?)^```", PAGES[page].read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(speed_play, "play", lambda *arguments, **options: None)  # It would wait for a person.
    names = {"__name__": "manual"}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
    assert len(names) > 2


def test_every_command_in_the_manual_parses():
    lines = [line for page in PAGES for block in blocks(page, "sh|bash") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if re.match(r"speed \w", line)]
    for name, *arguments in commands:
        parser = argparse.ArgumentParser(f"speed {name}", allow_abbrev=False)
        importlib.import_module(COMMANDS[name][0]).add_arguments(parser)
        parse_command(parser, arguments[: arguments.index(">")] if ">" in arguments else arguments)
    assert {name for name, *_ in commands} == set(COMMANDS)


@pytest.mark.parametrize("page", PAGES)
def test_powershell_parses_a_pages_commands_as_a_posix_shell_does(page):
    lines = [line for block in blocks(page, "sh|bash") for line in block.splitlines()]
    lines += re.findall(r"`((?:speed |python |--)[^`\n]+)`", PAGES[page].read_text("utf-8"))
    for line in lines:
        unquoted = re.sub(r'"[^"]*"| #.*', "", line)
        assert not re.search(r",| @|&&|\\$|^\w+=", unquoted), line


def test_the_readme_lists_every_page():
    linked = re.findall(r"\]\((docs/[^)#]+)", PAGES["README.md"].read_text("utf-8"))
    assert {f"docs/{path.name}" for path in ROOT.glob("docs/*.md")} <= set(linked)


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), anchor


def test_the_reference_is_what_the_docstrings_give():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python -m docs.reference"


def test_the_manual_lists_every_field_of_a_view():
    section = PAGES["docs/bots.md"].read_text("utf-8").partition("### The view")[2].partition("\n## ")[0]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))
    assert sorted(listed) == sorted(field.name for field in dataclasses.fields(View))


def test_the_example_bot_wins_54_percent_against_hard(capsys):
    runpy.run_path(str(ROOT / "examples" / "my_bot.py"), run_name="__main__")
    lowest = re.match(r"MyBot \(250ms,chain=150\) wins .* interval ([\d.]+)%", capsys.readouterr().out)[1]
    assert float(lowest) >= 54
