"""`speed serve` under simulated players: is the race fair, are cards on time, does memory stay flat?

    python benchmarks/serve.py race --games 10000      # 10 ms against 150; also memory. Half an hour
    python benchmarks/serve.py race --games 1000 --no-common-delay
    python benchmarks/serve.py race --games 2000 --proxy     # through nginx, with TLS
    python benchmarks/serve.py load --games 1000       # 100 games at once; also with --trouble
    python benchmarks/serve.py page                    # a press's first frame. 6 minutes

The real command runs in real time on one core, with `--out`, and the players on another.
"""

import argparse
import asyncio
import contextlib
import gc
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import aiohttp
import numpy as np
import psutil
from scipy.stats import binomtest
from timing import machine

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.play.page.visiting import press
from tests.play.web.pages import Page, Player, start, two_friends
from tests.play.web.proxying import free_port, nginx
from tests.play.web.serving import kept_rows

AT_ONCE = 100
MEDIANS = ("round_trip_ms", "delay_ms", "reaction_ms", "chain_ms")
SERVER = """
import sys
from speed_play import cli
from speed_play.web import race, room
room.common_delay = lambda trips, _: race.common_delay(trips, {cap_ms})
cli.main(sys.argv[1:])
"""
SLOW_BOT = """
from speed_agents import Bot
import time
class Slow(Bot):
    def choose(self, view):
        time.sleep(2)
        return view.moves[0]
"""
FRAME_PROBE = """() => {
    window.drawn = [];
    for (const kind of ["keydown", "pointerup"]) addEventListener(kind, () => {
        const fits = document.querySelector(".fits");
        requestAnimationFrame(() => {
            const flying = [...document.querySelectorAll(".pile > .flying")].at(-1);
            const top = (element) => element.getBoundingClientRect().top;
            if (fits) drawn.push(Boolean(flying) && top(flying) < top(fits.parentElement) - 10);
        });
    }, true);
}"""


@contextlib.contextmanager
def server(
    folder: Path, *players: str, cap_ms: int = 300, proxy: bool = False
) -> Iterator[tuple[str, psutil.Process]]:
    log, started = folder / "log", time.monotonic()
    port, public_port = free_port(), free_port()
    arguments = ["serve", *players, "--port", str(port), "--out", folder / "games"]
    arguments += ["--url", f"https://127.0.0.1:{public_port}"] if proxy else []
    program = ["-m", "speed_play"] if cap_ms == 300 else ["-c", SERVER.format(cap_ms=cap_ms)]
    with (
        log.open("w") as file,
        nginx(folder / "proxy", public_port, port) if proxy else contextlib.nullcontext(),
        subprocess.Popen([sys.executable, *program, *arguments], stdout=file) as process,
    ):
        try:
            while not log.read_text():
                time.sleep(0.01)
            print(f"The link came after {time.monotonic() - started:.1f} s.")
            first, *others = sorted(os.sched_getaffinity(0))
            for thread in psutil.Process(process.pid).threads():
                os.sched_setaffinity(thread.id, {first})
            os.sched_setaffinity(0, others or {first})
            yield log.read_text().split()[3].rstrip("/"), psutil.Process(process.pid)
        finally:
            process.terminate()


async def in_turn(games: int, play, process: psutil.Process) -> None:
    """`AT_ONCE` tables, each taking the next game's number as it finishes. Every game has new connections."""
    numbers, memory_mb = iter(range(games)), []

    async def table(place: int) -> None:
        await asyncio.sleep(place / 10)
        session = await sessions.enter_async_context(device(place))
        for number in numbers:
            if number % (games // 10) == 0 and number:
                memory_mb.append(round(process.memory_info().rss / 1e6))
            pages = await play(session, number)
            pages[0].send(type="leave")
            for page in pages:
                await page.ended()
                await page.close()
                page.heard.clear()

    def device(place: int) -> aiohttp.ClientSession:
        """Each table has an address of its own, and takes the proxy's home-made certificate."""
        address = (f"127.0.0.{2 + place}", 0)
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, local_addr=address, ssl=False))

    async with contextlib.AsyncExitStack() as sessions:
        await (await play(await sessions.enter_async_context(device(AT_ONCE)), games))[0].close()
        gc.disable()  # Its pauses would be put down to the server.
        began, used = time.monotonic(), sum(process.cpu_times()[:2])
        await asyncio.gather(*map(table, range(AT_ONCE)))
    share = (sum(process.cpu_times()[:2]) - used) / (time.monotonic() - began)
    print(
        f"The server used {share:.0%} of its core. Its memory after each tenth of the games, MB: {memory_mb}"
    )


def race(folder: Path, args: argparse.Namespace) -> None:
    async def play(session, number):
        way = (-1) ** number  # Each is the host in turn.
        links = [{"round_trip_ms": ms, "jitter": 0.3, "seed": f"{number} {ms}"} for ms in (10, 150)]
        pages = await two_friends(session, url, links[::way], ("near", "far")[::way])
        await asyncio.gather(*(Player(page).page.result() for page in pages))
        return pages

    with server(folder, cap_ms=10 if args.no_common_delay else 300, proxy=args.proxy) as (url, process):
        asyncio.run(in_turn(args.games, play, process))
    rows = kept_rows(folder / "games")[2:]
    results = [row["result"] for row in rows if row["player"] == "near"]
    won, lost = results.count("won"), results.count("lost")
    low, high = binomtest(won, won + lost).proportion_ci()
    print(
        f"The nearer won {won / (won + lost):.1%} of {won + lost:,} decided games ({low:.1%} to {high:.1%})."
    )
    for name in ("near", "far"):
        own = [row for row in rows if row["player"] == name]
        medians = {key: np.median([float(row[key]) for row in own if row[key]]) for key in MEDIANS}
        print(name, *(f"{key} {value:g}" for key, value in medians.items()), _late_text(own), sep=", ")


def _late_text(rows: list[dict[str, str]]) -> str:
    late, presses = (sum(int(row[key]) for row in rows) for key in ("late_cards", "presses"))
    return f"{late / presses:.2%} of {presses:,} presses arrived too late to land on their tick"


def load(folder: Path, args: argparse.Namespace) -> None:
    lateness_ms = []

    async def play(session, number):
        if opponent := ("Hard", "Champion 2", "Normal", None)[number % 4]:
            pages = [await Page.open(session, url, start(opponent=opponent, name="timed"), seed=number)]
        else:
            pages = await two_friends(session, url, ({"seed": number}, {"seed": -number}), ("timed",) * 2)
        offsets = []  # From the game's clock to ours. The least is a table that came on time.
        player, *_ = [Player(page, 450, 300) for page in pages]

        def follow(message):
            if message["type"] == "table" and any(
                each["kind"] == "land" for each in message["frame"]["events"]
            ):
                offsets.append(1_000 * time.monotonic() - message["frame"]["now"])
            player.follow(message)

        pages[0].on_message = follow
        await pages[0].result()
        lateness_ms.extend(np.array(offsets) - min(offsets, default=0))
        return pages

    async def trouble(session):
        """A page that stops reading, and one that plays a slow bot, again and again."""
        for opponent in itertools.cycle(["slow.py", "Hard"]):
            page = await Page.open(session, url, start(opponent=opponent))
            if opponent == "Hard":
                await asyncio.sleep(1)
                page.socket._conn.transport.pause_reading()
            await asyncio.sleep(10)
            page.send(type="leave")

    async def run():
        async with aiohttp.ClientSession() as session:
            troubles = [asyncio.create_task(trouble(session)) for _ in range(4 * args.trouble)]
            await in_turn(args.games, play, process)
            assert not any(task.done() for task in troubles)

    (folder / "slow.py").write_text(SLOW_BOT)
    with server(folder, *[str(folder / "slow.py")] * args.trouble) as (url, process):
        asyncio.run(run())
    median, high = np.percentile(lateness_ms, [50, 99])
    print(
        f"{np.mean(np.array(lateness_ms) <= 10):.2%} of {len(lateness_ms):,} cards reached their page "
        f"within 10 ms of their time: median {median:.1f} ms, "
        f"99th percentile {high:.1f}, worst {max(lateness_ms):.0f}."
    )
    print(_late_text([row for row in kept_rows(folder / "games") if row["player"] == "timed"]))


def page(folder: Path, args: argparse.Namespace) -> None:
    from playwright.sync_api import sync_playwright

    with server(folder, "easy@4000ms") as (url, _), sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 390, "height": 664}, has_touch=True
        )
        tab.goto(url)
        tab.evaluate(FRAME_PROBE)
        press(tab, "play")
        while (presses := tab.evaluate("drawn.length")) < 100:
            tab.wait_for_timeout(300)
            if tab.locator("#veil").is_visible():
                tab.keyboard.press("n")
            elif places := tab.evaluate(
                "[...document.querySelectorAll('.fits')].map(e => e.parentNode.className)"
            ):
                place = places[0].split()[-1]
                tab.keyboard.press(str(int(place[-1]) + 1)) if presses % 2 else tab.tap(f".{place}")
        print(
            f"{sum(tab.evaluate('drawn'))} of {presses} presses had their card under way in the next frame."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["race", "load", "page"])
    parser.add_argument("--games", type=int, default=1_000)
    parser.add_argument("--no-common-delay", action="store_true", help="cards land as their presses arrive")
    parser.add_argument("--proxy", action="store_true", help="race through nginx, with TLS and --url")
    parser.add_argument("--trouble", action="store_true", help="add slow bots and stalled connections")
    arguments = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        {"race": race, "load": load, "page": page}[arguments.part](Path(scratch), arguments)
