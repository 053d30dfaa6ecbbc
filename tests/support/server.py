"""Runs the `headwater` command and its server as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import urllib3

HEADWATER = str(Path(sys.executable).with_name("headwater"))


def wait_until(is_done, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := is_done()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return result


def stop(process):
    process.terminate()
    try:
        process.wait(30)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def sign_in(context, link):
    """Spends a one-time link in a Playwright context, as its button does, with no page."""
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', context.request.get(link).text())[1]
    assert context.request.post(link, form={"csrfmiddlewaretoken": token}).ok


def open_link(page, link):
    """Opens a one-time link in a page, and presses its button."""
    page.goto(link)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in as").click()


class Installation:
    """A home folder, and settings given without their HEADWATER_ prefix."""

    #: Gives an empty database. The tests set it, as copying one is much quicker than making one.
    empty_database = None

    def __init__(self, home, command=HEADWATER, **settings):
        self.home, self.command = Path(home), command
        ours = ("HEADWATER_", "DJANGO_")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.env |= {f"HEADWATER_{k}": str(v) for k, v in {"HOME": home, **settings}.items()}
        self.home.mkdir(parents=True, exist_ok=True)

    def _prepare(self, arguments):
        file = self.home / "headwater.sqlite3"
        is_local = self.env.keys().isdisjoint({"HEADWATER_URL", "HEADWATER_DATABASE_URL"})
        is_own = self.command == HEADWATER and self.env["HEADWATER_HOME"] == str(self.home)
        is_needed = is_local and is_own and "analyze" not in arguments and not file.exists()
        if Installation.empty_database and is_needed:
            shutil.copy(Installation.empty_database(), file)

    def run(self, *arguments, status=0, input=None):
        self._prepare(arguments)
        done = subprocess.run(
            [self.command, *map(str, arguments)],
            env=self.env,
            cwd=self.home,
            input=input,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stderr
        return done

    def start(self, *arguments):
        self._prepare(arguments)
        with (self.home / f"{arguments[0]}.log").open("a") as log:
            return subprocess.Popen(
                [self.command, *arguments],
                env=self.env,
                cwd=self.home,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )


class Server(Installation):
    """`link` is the one-time sign-in link, and `token` an administrator's."""

    def __init__(self, home, *options, **settings):
        super().__init__(home, **settings)
        self.process = self.start("serve", "--port", "0", *options)
        self.link = self.process.stdout.readline().strip()
        assert "/sign-in/" in self.link, self.log
        self.url = self.link.partition("/sign-in/")[0]
        self.token = self.run("token", "admin").stdout.strip()
        #: Of the administrator's session, once a browser has used the link.
        self.cookies = None

    @property
    def log(self):
        return (self.home / "serve.log").read_text()

    def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        url = f"{self.url}/api/v1/{path}"
        return urllib3.request(method, url, headers=headers, retries=False, timeout=120, **options)

    def get(self, path, **query):
        response = self.request("GET", path, fields=query)
        assert response.status == 200, response.data
        return response.json()

    def record(self, events):
        answer = self.request("POST", "lineage/batch?wait=true", body=json.dumps(list(events)))
        assert answer.json().get("status") == "success", answer.data

    def settle(self):
        wait_until(lambda: self.get("health")["pending"] == 0, "the inbox to empty")

    def stop(self):
        stop(self.process)
        self.process.stdout.close()
