"""Times the overview of the synthetic estate in Chromium: `python -m benchmarks.overview`.

It is usable when the diagram is drawn and the page is idle, counted from the start of navigation
with an empty cache. `--home` keeps the estate, which takes minutes to record, for the next run.
"""

import argparse
import json
import os
import shutil
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from benchmarks import estate
from benchmarks.explorer import NOTE_WHEN_USABLE, REPEATS
from benchmarks.scale.measuring import seconds
from tests.support.server import Installation, Server, sign_in


def record(home: Path, tables: int) -> None:
    installation, file = Installation(home), home / "night.jsonl"
    events = (x for x in estate.events(estate.build(tables)) if x["eventType"] == "COMPLETE")
    with file.open("w") as lines:
        lines.writelines(json.dumps(event) + "\n" for event in events)
    installation.start("import", "events", str(file)).communicate()
    file.unlink()


def time_page(browser: Browser, options: dict, link: str) -> str:
    times = []
    for _ in range(REPEATS):
        with browser.new_context(**options) as context:
            page = context.new_page()
            # A new window keeps Chromium itself busy for a while.
            page.wait_for_timeout(2500)
            page.add_init_script(NOTE_WHEN_USABLE)
            page.goto(link, wait_until="commit")
            times.append(page.evaluate("window.usableAt"))
            counts = page.locator(".explorer-counts").inner_text()
    spread = f"{min(times):.0f} to {max(times):.0f}"
    return f"{counts}: usable after {statistics.median(times):.0f} ms ({spread})"


def measure(server: Server) -> None:
    times = [seconds(lambda: server.get("graph/overview")) for _ in range(REPEATS)]
    print(f"The route answers in {1000 * statistics.median(times):.0f} ms")
    schema = server.get("schemas", limit=1, offset=1)["results"][0]["id"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-gpu"],
        )
        options = {"base_url": server.url, "viewport": {"width": 1600, "height": 950}}
        with browser.new_context(**options) as context:
            sign_in(context, server.link)
            options["storage_state"] = context.storage_state()
        for link in ("/overview", f"/overview?of=schema:{schema}"):
            print(time_page(browser, options, link))
    print(f"Load average: {os.getloadavg()[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100_000)
    parser.add_argument("--home", type=Path, help="An estate that is already there is used.")
    wanted = parser.parse_args()
    with TemporaryDirectory() as folder:
        home = (wanted.home or Path(folder)).resolve()
        if not (home / "headwater.sqlite3").exists():
            record(home, wanted.tables)
        server = Server(home)
        try:
            measure(server)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
