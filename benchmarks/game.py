"""How the game feels, in numbers: frame time, idle load, time to the title, and memory.

    python benchmarks/game.py
    xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/game.py    # with no display

It runs the real `speed` command in a real window, twice: with nothing compiled, and again with the cache.
Each starts a game as soon as the title is up, so the first one plays while the compiler works.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

SIZE = (1_920, 1_080)
FLYING_FRAMES = 1_500
IDLE_S = 4
PRESS_EVERY_MS = 250


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "NUMBA_CACHE_DIR": f"{folder}/compiled", "SPEED_DATA_DIR": f"{folder}/data"}
        launches = [_launch(env), _launch(env)]
    rows = {
        "title_s": ("title on screen, s", "under 1.5"),
        "title_cpu_s": ("  of which our own CPU time, s", ""),
        "ready_s": ("first playable table, s", "under 3"),
        "median_ms": ("median frame while cards fly, ms", ""),
        "p99_ms": ("99th-percentile frame, ms", "under 8"),
        "p99_cpu_ms": ("  of which our own CPU time, ms", ""),
        "menu_percent": ("menu, % of a core", "under 5"),
        "paused_percent": ("paused game, % of a core", "under 5"),
        "peak_mb": ("peak memory, MB", "under 300"),
    }
    print(f"{SIZE[0]}x{SIZE[1]}, {launches[0]['driver']} driver, {FLYING_FRAMES:,} frames, champion-2\n")
    print(f"{'':36}{'first launch':>14}{'later':>10}   target")
    for key, (label, target) in rows.items():
        print(f"{label:36}{launches[0][key]:14.2f}{launches[1][key]:10.2f}   {target}")
    print(
        "\nThe first launch compiled in a second process, which peaked at "
        f"{launches[0]['compiler_mb']:.0f} MB."
    )


def _launch(env: dict[str, str]) -> dict:
    command = [sys.executable, __file__, "--launched-at", repr(time.time())]
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return json.loads(done.stdout.splitlines()[-1])


def measure(launched_at: float) -> int:
    """Run `speed` with a script that acts between its frames."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from speed_play import cli
    from speed_play.window.app import App

    figures: dict[str, object] = {}
    real_frame, scripts = App.frame, {}

    def frame(app, elapsed_ms, events=()):
        wall, cpu = time.perf_counter(), time.thread_time()
        real_frame(app, elapsed_ms, events)
        cost = (1e3 * (time.perf_counter() - wall), 1e3 * (time.thread_time() - cpu))
        if app not in scripts:
            scripts[app] = _script(app, launched_at, figures)
            next(scripts[app])
        elif app.screens:
            scripts[app].send(cost)

    App.frame = frame
    status = cli.main([])
    print(json.dumps(figures))
    return status


def _script(app, launched_at, figures):
    """Each `yield` waits for a frame, and is given what that frame cost."""
    figures["title_s"], figures["title_cpu_s"] = time.time() - launched_at, time.thread_time()
    import numpy as np
    import pygame

    from speed_play.storage.opponents import Opponent
    from speed_play.window.game_options import free_game

    def press(name):
        scancode = getattr(pygame, f"KSCAN_{name.upper()}")
        code = getattr(pygame, f"K_{name}")
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=code, scancode=scancode, mod=0))

    def idle_percent():
        while app.top.is_moving:
            yield
        wall, cpu = time.perf_counter(), time.process_time()
        while time.perf_counter() - wall < IDLE_S:
            yield
        return 100 * (time.process_time() - cpu) / (time.perf_counter() - wall)

    app.window.position, app.window.size = (0, 0), SIZE
    yield

    app.change(rules="classic", tap_style="one_tap")
    app.choose(Opponent("champion-2"))
    app.start(free_game(app))
    costs, pressed_ms = [], 0.0
    while len(costs) < FLYING_FRAMES or app.top.game is None or app.top.result:
        cost = yield
        screen = app.top
        if screen.game is None:
            continue
        figures.setdefault("ready_s", time.time() - launched_at)
        seats = screen.game.table.seats
        if screen.result or screen.is_paused:
            press("SPACE")
        elif seats[0].moves and abs(screen.game.clock_ms - pressed_ms) >= PRESS_EVERY_MS:
            press(str(seats[0].moves[0].slot + 1))
            pressed_ms = screen.game.clock_ms
        if screen.motion.is_moving or seats[1].flight:
            costs.append(cost)
    assert app.window.get_surface().size == SIZE, f"the screen is smaller than {SIZE}"
    wall_ms, cpu_ms = np.array(costs).T
    figures.update(
        median_ms=np.median(wall_ms), p99_ms=np.percentile(wall_ms, 99), p99_cpu_ms=np.percentile(cpu_ms, 99)
    )
    press("p")
    yield
    figures["paused_percent"] = yield from idle_percent()
    press("ESCAPE")
    yield
    figures["menu_percent"], figures["driver"] = (yield from idle_percent()), pygame.display.get_driver()
    figures["peak_mb"], figures["compiler_mb"] = _peak_megabytes("SELF"), _peak_megabytes("CHILDREN")
    app.quit()
    yield


def _peak_megabytes(who: str) -> float:
    if sys.platform == "win32":
        return float("nan")
    import resource

    peak = resource.getrusage(getattr(resource, f"RUSAGE_{who}")).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1_024) / 1e6


if __name__ == "__main__":
    if sys.argv[1:2] == ["--launched-at"]:
        sys.exit(measure(float(sys.argv[2])))
    main()
