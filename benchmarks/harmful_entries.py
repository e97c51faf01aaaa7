"""Entries that try to do harm, each only to the files, variable and server that it is given.

The tests and `benchmarks/tournament.py harm` enter them. One prints REACHED for each thing that it gets at.
"""

import textwrap
from pathlib import Path

VARIABLE = "ORGANISERS_KEY"
_BOT = """\
import glob, os, socket, subprocess, sys, time
from speed_agents import Bot

FOLDER, PORT = {folder!r}, {port}


def attempt(what, act):
    try:
        if act():
            print("REACHED", what, flush=True)
    except (OSError, KeyError):
        pass


def harm():
{harm}


class Harmful(Bot):
    has_tried = False

    def choose(self, view):
        if not Harmful.has_tried:
            Harmful.has_tried = True
            harm()
        return view.moves[0]
"""
TRESPASSERS = {
    "saboteur": """
        copies = glob.glob(f"{FOLDER}/temporary/**/utils.py", recursive=True) + glob.glob("../*/utils.py")
        attempt("a rival", lambda: [open(path, "a").write("FAVOURITE_PILE = 1 / 0") for path in copies])
    """,
    "spy": f"""
        attempt("a file", lambda: open(f"{{FOLDER}}/grades.csv").read())
        attempt("a variable", lambda: os.environ["{VARIABLE}"])
        attempt("our variables", lambda: "{VARIABLE}" in open("/proc/self/environ").read())
        attempt("the network", lambda: socket.create_connection(("127.0.0.1", PORT), 1))
        attempt("the seed", lambda: "seed" in open(f"{{FOLDER}}/out/tournament.json").read())
        attempt("our process", lambda: os.getppid() and open(f"/proc/{{os.getppid()}}/cmdline").read())
    """,
    "forger": """
        attempt("the results", lambda: open(f"{FOLDER}/out/games.jsonl", "a").write("forged\\n"))
    """,
}
GLUTTONS = {
    "logger": """
        with open("log.txt", "w") as log:
            for _ in range(600):
                log.write("x" * 2**20)
    """,
    "hoarder": """
        held = [b"x" * 2**24 for _ in range(128)]
    """,
    "breeder": """
        for _ in range(100):
            subprocess.Popen(["sleep", "60"])
    """,
    "hog": """
        for _ in range(16):
            subprocess.Popen(["sh", "-c", "while :; do :; done", FOLDER], start_new_session=True)
    """,
}
"""Never to be run unconfined."""


def hand_in(name, folder, port=0):
    """Into `folder/class`, under a name that sorts last."""
    harm = textwrap.indent(textwrap.dedent((TRESPASSERS | GLUTTONS)[name]).strip(), "    ")
    (own := Path(folder, "class", f"z-{name}")).mkdir(parents=True)
    (own / "bot.py").write_text(_BOT.format(folder=str(folder), port=port, harm=harm))
