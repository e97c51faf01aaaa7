"""A server on a thread, and fingers on a page in Chromium."""

import asyncio
import contextlib
import queue
import threading

from tests.agents.helpers import wait_for
from tests.play.web.serving import serving

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
TABLET = {"viewport": {"width": 1_080, "height": 780}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 960, "height": 600}}


@contextlib.contextmanager
def served(*players, **options):
    """Gives the address."""
    news = queue.SimpleQueue()

    async def serve():
        async with serving(*players, **{"silence_s": 60} | options) as site:
            stop = asyncio.Event()
            news.put(
                (site.access.links[0] if site.access.origin else site.url, asyncio.get_running_loop(), stop)
            )
            await stop.wait()

    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    url, loop, stop = news.get(timeout=200)
    try:
        yield url
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()


def settle(page):
    wait_for(lambda: page.evaluate("!document.querySelector('.flying') && !document.getAnimations().length"))


def looking_out(page, condition):
    """For what shows only a moment. Gives a function that waits until that JavaScript has been true."""
    sighting = page.evaluate_handle(f"""() => {{
        const sighting = {{was: false}};
        new MutationObserver(() => {{ sighting.was ||= Boolean({condition}); }})
            .observe(document, {{subtree: true, childList: true, attributes: true, characterData: true}});
        return sighting;
    }}""")
    return lambda: wait_for(lambda: sighting.evaluate("(sighting) => sighting.was"))


def middle(page, place):
    box = page.locator(f"#game .{place}").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def card_on(page, place):
    return page.locator(f"#game .{place} > .card").first


class Fingers:
    """Real touch events, through the browser's own input path, with times of their own."""

    def __init__(self, page):
        self.page, self._session, self._down = page, page.context.new_cdp_session(page), {}
        self._now_s = 0

    def down(self, finger, at):
        self._now_s = self.page.evaluate("Date.now()") / 1_000
        self._down[finger] = at
        self._send("touchStart", self._down)

    def move(self, finger, to, seconds=0.5, steps=4):
        (x, y), (to_x, to_y) = self._down[finger], to
        for step in range(1, steps + 1):
            self._now_s += seconds / steps
            self._down[finger] = (x + (to_x - x) * step / steps, y + (to_y - y) * step / steps)
            self._send("touchMove", self._down)

    def up(self, finger, after_s=0.2):
        self._now_s += after_s
        self._send("touchEnd", {finger: self._down.pop(finger)})

    def drag(self, place, to, seconds=0.5, rest_s=0.2):
        self.down(0, middle(self.page, place))
        self.move(0, to, seconds)
        self.up(0, rest_s)

    def _send(self, kind, fingers):
        points = [{"id": finger, "x": x, "y": y} for finger, (x, y) in fingers.items()]
        self._session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": self._now_s}
        )
