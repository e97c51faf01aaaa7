"""Runs the page's JavaScript in Node, bundled as in the page and with the page's data."""

import functools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from speed_env.painter.html import scripts
from speed_env.rules import PRESETS
from speed_play.page.facts import facts
from speed_play.page.menu import menu_with

_BROWSER = """
import { readFileSync } from "node:fs";
const [data, given] = JSON.parse(readFileSync(0, "utf8"));
const storageOf = (items) => ({ items, getItem: (name) => items[name] ?? null,
  setItem: (name, text) => { items[name] = text; }, removeItem: (name) => { delete items[name]; } });
const [window, document] = [new EventTarget(), new EventTarget()];
document.getElementById = () => ({ textContent: JSON.stringify(data) });
const [localStorage, sessionStorage] = [storageOf(given.stored ?? {}), storageOf({})];
const addEventListener = window.addEventListener.bind(window);
const dispatchEvent = window.dispatchEvent.bind(window);
const matchMedia = () => ({ matches: false }), crypto = (await import("node:crypto")).webcrypto;
const frames = new Map(), performance = { at: 0, now: () => performance.at };
const requestAnimationFrame = (draw) => { frames.set(draw, draw); return draw; };
const cancelAnimationFrame = (draw) => frames.delete(draw);
async function pass(ms, frameMs = 16) {
  for (let left = ms; left > 0; left -= frameMs) {
    performance.at += Math.min(left, frameMs);
    for (const draw of [...frames.keys()]) { frames.delete(draw); draw(); }
  }
  await null;
}
"""


@functools.cache
def usual_data():
    return facts(menu_with([]), PRESETS, "file")


def in_node(body, data=None, **given):
    """What the body returns. It has every name of the page but the screens', `given`, and `pass(ms)`."""
    if not (node := shutil.which("node")):
        pytest.skip("it needs Node")
    script = scripts.bundle(Path(__file__).with_name("helpers.js"))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "page.mjs")).write_text(
            f"{_BROWSER}{script}\nconsole.log(JSON.stringify(await (async () => {{ {body} }})()));", "utf-8"
        )
        text = json.dumps([data or usual_data(), given])
        done = subprocess.run([node, path], input=text, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2_000:]
    return json.loads(done.stdout)


def plain(value):
    """As it would come out of JSON."""
    return json.loads(json.dumps(value))
