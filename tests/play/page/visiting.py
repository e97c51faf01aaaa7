"""Scripts that play the page in any browser. The benchmarks use them too."""

FIXED_SEEDS = """{
  let count = 2;
  crypto.getRandomValues = (words) => words.fill(0).fill(++count, 1);
}"""
BLOCKED_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, {get() { throw new DOMException("blocked", "SecurityError"); }});"""
PLAY_BY_KEYS = """(window.playing = setInterval(() => {
  const place = document.querySelector("#felt .well:not(.pile) > .fits:not(.thrown)")?.parentNode;
  const [, seat, slot] = /hand-(\\d)-(\\d)/.exec(place?.className) ?? [];
  const key = place && ["12345", "67890"][seat][slot];
  if (key) dispatchEvent(new KeyboardEvent("keydown", {code: `Digit${key}`, key}));
}, 60))"""


def set_hidden(page, is_hidden):
    page.evaluate(
        """(value) => { Object.defineProperty(document, "hidden", {value, configurable: true});
        document.dispatchEvent(new Event("visibilitychange")); }""",
        is_hidden,
    )


def press(page, does):
    page.locator(f"[value={does}]:visible").first.click()
