"""Times the explorer in Chromium against a real server: `python -m benchmarks.explorer`.

Opening is from the start of navigation, with an empty cache, until the diagram is drawn and the
page is idle. Panning drags with real mouse events, and counts the frames that moved the diagram.
"""

import argparse
import math
import os
import random
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import estate
from tests.support.server import Server, sign_in

LAYERS, REPEATS, MOVES = 10, 5, 120
ZOOMS = (1, 0.75, 0.5, 0.4, 0.3, 0.25, 0.15)
LINK = f"/lineage?anchor={estate.table_name(0)}&downstream=20"

NOTE_WHEN_USABLE = """
window.usableAt = (async () => {
  const frame = () => new Promise(requestAnimationFrame);
  while (!document.querySelector('.stage[aria-busy="false"] .hotspot')) {
    if ((await frame()) > 60_000) throw new Error(`No diagram came: ${document.body.innerText}`);
  }
  await frame();
  await frame();
  await new Promise(requestIdleCallback);
  return performance.now();
})();
"""
NOTE_FRAMES = """() => {
  const { style } = document.querySelector(".hotspots");
  let place = style.transform;
  window.movedAt = [];
  requestAnimationFrame(function note() {
    if (style.transform !== place) window.movedAt.push(performance.now());
    place = style.transform;
    requestAnimationFrame(note);
  });
}"""


def warehouse(cards: int) -> estate.Estate:
    """All descends from the first table. Each has a job, which reads one to four tables."""
    rng, made = random.Random(1), estate.Estate(cards)
    for table in range(1, cards):
        parent = max((table - 1) // 3, table - cards // LAYERS)
        nearby = (max(parent - rng.randrange(20), parent // 2) for _ in range(rng.randrange(4)))
        read = made.inputs[table] = sorted({parent, *nearby})
        for column in range(estate.COLUMNS):
            made.sources[table, column] = [(rng.choice(read), column)]
    return made


@contextmanager
def serving(browser: Browser, cards: int) -> Iterator[dict]:
    """Gives the options of a browser context that is signed in."""
    with tempfile.TemporaryDirectory() as home:
        server = Server(home)
        try:
            server.record(estate.events(warehouse(cards)))
            with browser.new_context() as context:
                sign_in(context, server.link)
                state = context.storage_state()
            screen = {"width": 1600, "height": 950}
            yield {"base_url": server.url, "storage_state": state, "viewport": screen}
        finally:
            server.stop()


def open_page(page: Page, link: str) -> tuple[float, float]:
    """The milliseconds until it is usable, and how many of them the page spent computing."""
    # A new window keeps Chromium itself busy for a while, which is no part of the page's cost.
    page.wait_for_timeout(2500)
    page.add_init_script(NOTE_WHEN_USABLE)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(link, wait_until="commit")
    milliseconds = page.evaluate("window.usableAt")
    metrics = {x["name"]: x["value"] for x in session.send("Performance.getMetrics")["metrics"]}
    return milliseconds, 1000 * metrics["TaskDuration"]


def open_diagram(page: Page, link: str, cards: int) -> tuple[float, float]:
    times = open_page(page, link)
    shown = page.locator(".explorer-counts").inner_text()
    assert shown == f"{2 * cards - 1:,} shown", f"{shown}: not {cards} cards and their jobs."
    return times


def pan(page: Page) -> str:
    """Drags twice around an ellipse that spans most of the canvas."""
    page.evaluate(NOTE_FRAMES)
    page.mouse.move(1400, 520)
    page.mouse.down()
    for move in range(1, MOVES + 1):
        angle = 4 * math.pi * move / MOVES
        page.mouse.move(900 + 500 * math.cos(angle), 520 + 300 * math.sin(angle))
    page.mouse.up()
    frames = [after - before for before, after in pairwise(page.evaluate("window.movedAt"))]
    rate, slow = 1000 / statistics.mean(frames), statistics.quantiles(frames, n=20)[-1]
    return f"{rate:.0f} frames a second, 95% of them within {slow:.0f} ms"


def time_opening(browser: Browser, options: dict, cards: int) -> None:
    runs = []
    for _ in range(REPEATS):
        with browser.new_context(**options) as context:
            runs.append(open_diagram(context.new_page(), LINK, cards))
    times, computing = zip(*runs, strict=True)
    spread = f"{min(times):.0f} to {max(times):.0f}"
    print(f"{cards} cards are usable after {statistics.median(times):.0f} ms ({spread})")
    print(f"  of which the page computes for {statistics.median(computing):.0f} ms")


def time_panning(browser: Browser, options: dict, cards: int) -> None:
    with browser.new_context(**options) as context:
        page = context.new_page()
        open_diagram(page, LINK, cards)
        page.get_by_role("button", name="Fit to screen").click()
        page.wait_for_timeout(1000)
        x, y, whole = page.url.partition("camera=")[2].split("_")
        page.close()
        for zoom in (*ZOOMS, float(whole)):
            with context.new_page() as page:
                open_diagram(page, f"{LINK}&camera={x}_{y}_{zoom}", cards)
                print(f"Panning {cards} cards at {zoom:.0%}: {pan(page)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--open", type=int, nargs="*", default=[300, 1000], metavar="CARDS")
    parser.add_argument("--pan", type=int, nargs="*", default=[1000], metavar="CARDS")
    wanted = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-gpu"],
        )
        for cards in sorted({*wanted.open, *wanted.pan}):
            with serving(browser, cards) as options:
                if cards in wanted.open:
                    time_opening(browser, options, cards)
                if cards in wanted.pan:
                    time_panning(browser, options, cards)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
