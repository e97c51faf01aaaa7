"""Plays whole games on the page in Chromium, Firefox and WebKit, from a file and from a static host.

Each must also find its way back to `speed serve` after an outage.

It needs `pip install selenium`, geckodriver, and Debian's chromium-driver, firefox-esr, webkit2gtk-driver,
nginx-light and xvfb. Run it under `xvfb-run`, since WebKit needs a screen.
"""

import argparse
import functools
import http.server
import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

sys.path.insert(0, str(Path(__file__).parents[1]))
from speed_env import Replay
from speed_play import cli
from tests.play.page.visiting import PLAY_BY_KEYS
from tests.play.web.browsing import served
from tests.play.web.proxying import free_port, nginx

OUTAGE_S = 26
PLAIN_RELAY = """location / { proxy_pass http://127.0.0.1:8052; proxy_http_version 1.1;
proxy_set_header Host $http_host; proxy_set_header Upgrade $http_upgrade;
proxy_set_header Connection $http_connection; }"""
SIZES = {"phone": (390, 760), "tablet": (820, 1_100), "desktop": (1_280, 860)}
# From the start of the navigation to the frame after the deal, with Play pressed as soon as a driver can.
TIME_TO_TABLE = """const done = arguments[0];
const once = (holds, then) => holds() ? then() : requestAnimationFrame(() => once(holds, then));
once(() => document.body?.dataset.screen === "menu", () => {
  document.querySelector("[value=play].primary").click();
  once(() => document.querySelector("#felt .hand-0-0 > .card")?.clientWidth,
    () => setTimeout(() => done(performance.now())));
});"""
WATCH = """window.errors = []; addEventListener("error", ({message}) => errors.push(message));
URL.createObjectURL = (blob) => { blob.text().then((text) => { window.saved = text; }); return "#"; };
HTMLAnchorElement.prototype.click = () => {};"""


def start(name: str) -> webdriver.Remote:
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        for flag in ["--headless", *quiet, *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
            options.add_argument(flag)
        return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))


def click(browser: webdriver.Remote, label: str) -> None:
    buttons = browser.find_elements(By.XPATH, f"//button[starts-with(normalize-space(), '{label}')]")
    next(button for button in buttons if button.is_displayed()).click()


def time_to_table(browser: webdriver.Remote, url: str) -> float:
    browser.get(url)
    time_ms = browser.execute_async_script(TIME_TO_TABLE)
    browser.execute_script("dispatchEvent(new Event('blur')); localStorage.clear(); sessionStorage.clear()")
    browser.get("about:blank")
    return time_ms


def play_a_game(browser: webdriver.Remote, url: str, pictures: Path | None) -> str:
    """With a reload on the way. Its replay must open on the Python engine, and tell the same result."""
    browser.get(url)
    time.sleep(1)  # WebKit's driver does not wait for the page's script.
    click(browser, "Play")
    time.sleep(2)
    browser.refresh()
    time.sleep(1)
    browser.execute_script(WATCH)
    click(browser, "Resume")
    click(browser, "Pause")
    for name, size in SIZES.items() if pictures else ():
        browser.set_window_size(*size)
        time.sleep(0.5)
        browser.save_screenshot(f"{pictures}-{name}.png")
    click(browser, "Paused: resume")
    browser.execute_script(PLAY_BY_KEYS)
    WebDriverWait(browser, 100).until(lambda _: browser.find_element(By.ID, "figures").text)
    time.sleep(1)
    if pictures:
        browser.save_screenshot(f"{pictures}-result.png")
    click(browser, "Save replay")
    saved = WebDriverWait(browser, 5).until(lambda _: browser.execute_script("return window.saved"))
    replay, title = Replay.from_json(saved), browser.find_element(By.ID, "title").text
    requests = browser.execute_script("return performance.getEntriesByType('resource').map(({name}) => name)")
    faults = browser.execute_script("return errors") + [each for each in requests if each[:5] != "data:"]
    if faults or title != {0: "You win!", 1: "Easy wins", None: "A draw"}[replay.winner]:
        sys.exit(f"{url}: {title}, but the winner of the replay is {replay.winner}; {faults}")
    return f"{title} after {len(replay.throws)} cards"


def seconds_to_reconnect(browser: webdriver.Remote) -> float:
    """After a relay between the page and its server has been down for `OUTAGE_S`."""
    port = free_port()
    with served(out=None) as url, tempfile.TemporaryDirectory() as folder:
        relay = functools.partial(nginx, folder, port, int(url.rpartition(":")[2]), PLAIN_RELAY, tls=False)
        with relay():
            browser.get(f"http://127.0.0.1:{port}/")
            time.sleep(1)
            click(browser, "Invite a friend")
            wait_for_title(browser, "Invite a friend")
        wait_for_title(browser, "No connection")
        time.sleep(OUTAGE_S)
        with relay():
            began = time.monotonic()
            wait_for_title(browser, "Invite a friend")
            return time.monotonic() - began


def wait_for_title(browser: webdriver.Remote, title: str) -> None:
    WebDriverWait(browser, 10, 0.05).until(lambda _: browser.find_element(By.ID, "title").text == title)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("browsers", nargs="*", default=["chromium", "firefox", "webkit"])
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="keep screenshots at three sizes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cli.main(["page", "--out", str(file := Path(folder, "speed.html"))])
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
        host = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=host.serve_forever, daemon=True).start()
        urls = {"file": file.as_uri(), "host": f"http://127.0.0.1:{host.server_port}/speed.html"}
        for name in args.browsers:
            with start(name) as browser:
                for where, url in urls.items():
                    times_ms = [time_to_table(browser, url) for _ in range(5)]
                    pictures = args.pictures / name if args.pictures and where == "file" else None
                    print(
                        f"{name} {browser.capabilities['browserVersion']}, {where}: a table after "
                        f"{times_ms[0]:.0f} ms, median {statistics.median(times_ms):.0f}; "
                        + play_a_game(browser, url, pictures),
                        flush=True,
                    )
                print(
                    f"{name}: back {seconds_to_reconnect(browser):.1f} s after an outage of {OUTAGE_S} s",
                    flush=True,
                )


if __name__ == "__main__":
    main()
