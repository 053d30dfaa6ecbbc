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

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks import estate
from benchmarks.explorer import REPEATS, open_page
from tests.support.server import Installation, Server, sign_in


def record(home: Path, tables: int) -> None:
    installation, file = Installation(home), home / "night.jsonl"
    events = (x for x in estate.events(estate.build(tables)) if x["eventType"] == "COMPLETE")
    with file.open("w") as lines:
        lines.writelines(json.dumps(event) + "\n" for event in events)
    installation.start("import", "events", str(file)).communicate()
    file.unlink()


def time_page(browser: Browser, options: dict, server: Server, link: str) -> str:
    runs, process = [], psutil.Process(server.process.pid)
    for _ in range(REPEATS):
        with browser.new_context(**options) as context:
            page, before = context.new_page(), sum(process.cpu_times()[:2])
            usable, computing = open_page(page, link)
            runs.append((usable, computing, 1000 * (sum(process.cpu_times()[:2]) - before)))
            counts = page.locator(".explorer-counts").inner_text()
    usable, computing, serving = map(statistics.median, zip(*runs, strict=True))
    return (
        f"{counts}: usable after {usable:.0f} ms ({min(runs)[0]:.0f} to {max(runs)[0]:.0f}); "
        f"the page computes for {computing:.0f} ms, and the server for {serving:.0f} ms"
    )


def measure(server: Server) -> None:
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
            print(time_page(browser, options, server, link))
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
