import contextlib
import functools
import re
import shutil

import pytest

from tests.play.web.browsing import DESKTOP

# Each new window would load two pages for its address bar, which cost as much as ours.
_UNUSED_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"


def _without_unused_features(launch):
    """Chromium heeds only the last such flag, so ours repeats Playwright's."""
    with contextlib.closing(launch()) as plain:
        command = plain.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    features = [*re.findall(r"--disable-features=(\S+)", command)[-1:], _UNUSED_FEATURES]
    return launch(args=[f"--disable-features={','.join(features)}"])


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("it needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield _without_unused_features(functools.partial(playwright.chromium.launch, executable_path=program))


@pytest.fixture
def visit(browser):
    """Opens a page in a browser of its own. An error, or a fetch from elsewhere, fails the test."""
    contexts, troubles = [], []

    def open_page(url, device=DESKTOP, script="", clock=False):
        contexts.append(browser.new_context(**device))
        contexts[-1].add_init_script(script)
        if clock:
            contexts[-1].clock.install()
        page = contexts[-1].new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda each: "Content Security" in each.text and troubles.append(each.text))
        own = ("data:", "blob:", re.split("[#?]", url)[0])
        page.on("request", lambda request: request.url.startswith(own) or troubles.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []
