"""Real servers, and Chromium pages that fail their test on any console error."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import Server, sign_in

QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Each context would start two more processes, for an address bar that nobody sees.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
]
expect.set_options(timeout=20_000)


def _chromium(playwright):
    if on_path := shutil.which("chromium") or shutil.which("chromium-browser"):
        return on_path
    if not Path(playwright.chromium.executable_path).exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    return None


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=_chromium(playwright), args=QUIET, chromium_sandbox=False
        )
        yield launched
        launched.close()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """The demo, shared by all tests. One that changes it takes `new_server` instead."""
    running = Server(tmp_path_factory.mktemp("demo"), "--demo")
    yield running
    running.stop()


@pytest.fixture
def new_page(browser, new_server):
    """`new_page(server)` opens a context of its own, signed in as the administrator.

    `allow` lists texts of console errors that the test provokes. It asks for `new_server` so that
    pages close before their servers stop, or a request under way would be a console error.
    """
    contexts, errors = [], []

    def open_page(server, *, signed_in=True, allow=(), **options):
        options = {"viewport": {"width": 1600, "height": 950}, "timezone_id": "UTC"} | options
        context = browser.new_context(base_url=server.url, **options)
        contexts.append(context)
        if signed_in and server.cookies:
            context.add_cookies(server.cookies)
        elif signed_in:
            sign_in(context, server.link)
            server.cookies = context.cookies()

        def note(text):
            if not any(expected in text for expected in allow):
                errors.append(text)

        context.on("console", lambda message: message.type == "error" and note(message.text))
        context.on("weberror", lambda error: note(str(error.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page, server):
    return new_page(server)
