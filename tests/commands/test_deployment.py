"""docker/compose.yaml's commands, settings and health checks, as plain processes behind TLS."""

import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import ExitStack
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode

import pytest
import urllib3
import yaml

from catalog.admin.backups import archive
from tests.support.events import at, event
from tests.support.server import Installation, Server, stop, wait_until
from tests.support.services import FOLDERS, Postgres, Redis, free_port

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
OURS = ["web", "worker", "scheduler"]
PUBLIC = "https://lineage.example:8443"
PROXIED = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "lineage.example:8443"}
DOT_ENV = {
    "POSTGRES_PASSWORD": secrets.token_hex(),
    "HEADWATER_SECRET_KEY": secrets.token_hex(),
    "HEADWATER_PUBLIC_URL": PUBLIC,
    "HEADWATER_ALLOWED_HOSTS": "lineage.internal",
}


class Stack(Server):
    """Only the addresses differ from the file's."""

    def __init__(self, home, postgres, redis):
        port = free_port()
        self.url, self.processes = f"http://127.0.0.1:{port}", {}
        self._local = {"0.0.0.0": "127.0.0.1", "8000": port}
        self._local |= {"postgres:5432/headwater": f"127.0.0.1:{postgres.port}/postgres"}
        self._local |= {"redis:6379": f"127.0.0.1:{redis.port}", "6379": redis.port}
        self._local |= {"5432": postgres.port, "$$": "$"}
        Installation.__init__(self, home, PRUNE_SECONDS=1, KEEP_EVENTS_DAYS=0)
        self.env |= {k: self._filled(v) for k, v in SERVICES["web"]["environment"].items()}
        folders = [Path(sys.executable).parent, *FOLDERS, os.environ["PATH"]]
        self.env["PATH"] = os.pathsep.join(map(str, folders))

    def _filled(self, text):
        if variable := re.fullmatch(r"(.*)\$\{(\w+):([-?])(.*)\}", text):
            head, name, kind, default = variable.groups()
            return head + (DOT_ENV[name] if kind == "?" else DOT_ENV.get(name, default))
        return re.sub("|".join(map(re.escape, self._local)), lambda x: str(self._local[x[0]]), text)

    def up(self, name):
        self.processes[name] = self.start(*map(self._filled, SERVICES[name]["command"]))
        return self.processes[name]

    def is_healthy(self, name):
        kind, *words = map(self._filled, SERVICES[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(command, env=self.env, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with ExitStack() as cleanup:
        postgres, redis = cleanup.enter_context(Postgres()), cleanup.enter_context(Redis())
        running = Stack(tmp_path_factory.mktemp("home"), postgres, redis)
        assert not any(map(running.is_healthy, OURS))
        for name in OURS:
            cleanup.callback(stop, cleanup.enter_context(running.up(name)))
        wait_until(lambda: (running.home / "worker.alive").exists(), "the worker")
        for name in SERVICES:
            wait_until(lambda name=name: running.is_healthy(name), f"{name} to be healthy")
        running.link = running.run("user", "add", "admin", "--admin").stdout.strip()
        running.token = running.run("token", "admin").stdout.strip()
        yield running


def test_the_image_and_the_services_are_closed_by_default():
    for name in OURS:
        assert SERVICES[name]["environment"] == SERVICES["web"]["environment"]
    for service in SERVICES.values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        for name, value in service.get("environment", {}).items():
            assert not re.search("PASSWORD|SECRET", name) or re.fullmatch(r"\$\{\w+:\?.*", value)
    dockerfile = (ROOT / "docker/Dockerfile").read_text()
    assert re.search(r"^USER [1-9]", dockerfile.rpartition("FROM ")[2], re.MULTILINE)
    sent = (ROOT / "docker/Dockerfile.dockerignore").read_text().split()
    for copied in " ".join(re.findall(r"^COPY (\w.*) \S+$", dockerfile, re.MULTILINE)).split():
        assert (ROOT / copied).exists()
        assert f"!{copied}" in sent


def test_djangos_deployment_checks_pass(stack):
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=stack.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_browser_behind_the_proxy_and_a_sender_beside_it(stack):
    cookies = SimpleCookie()

    def browse(method, url, headers=PROXIED, **options):
        headers = headers | {"Cookie": "; ".join(f"{k}={v.value}" for k, v in cookies.items())}
        url = stack.url + url.removeprefix(PUBLIC)
        response = urllib3.request(method, url, headers=headers, redirect=False, **options)
        for line in response.headers.getlist("Set-Cookie"):
            cookies.load(line)
        return response

    assert browse("GET", "/sign-in", {}).headers["Location"] == f"{PUBLIC}/sign-in"
    assert stack.link.startswith(PUBLIC)
    assert browse("GET", stack.link).status == 200
    pressed = PROXIED | {"Origin": PUBLIC, "X-CSRFToken": cookies["csrftoken"].value}
    assert browse("POST", stack.link, pressed).status == 302
    assert "max-age" in browse("GET", "/account/password").headers["Strict-Transport-Security"]
    assert all(cookies[name]["secure"] for name in ("sessionid", "csrftoken"))
    form = {"new_password1": "a long phrase", "new_password2": "a long phrase"}
    body = urlencode(form | {"csrfmiddlewaretoken": cookies["csrftoken"].value})
    for origin, status in [("https://other.example", 403), (PUBLIC, 302)]:
        headers = PROXIED | {"Origin": origin, "Content-Type": "application/x-www-form-urlencoded"}
        assert browse("POST", "/account/password", headers, body=body).status == status

    assert stack.request("POST", "lineage", json=event("load", "a", "b")).status == 200
    stack.settle()
    assert browse("GET", "/api/v1/datasets?limit=1").json()["next"].startswith(PUBLIC)
    assert stack.get("datasets", limit=1)["next"].startswith(stack.url)
    assert b'inbox_events{state="pending"} 0' in browse("GET", "/metrics", {}).data

    log = "".join(path.read_text() for path in stack.home.glob("*.log"))
    lines = [json.loads(line) for line in stack.log.splitlines()]
    assert ("/sign-in/<int:user_id>/<signature>", 302) in [
        (x.get("route"), x.get("status")) for x in lines
    ]
    signature = stack.link.rpartition("/")[2].partition("?")[0]
    for secret in (signature, stack.token, "a long phrase", DOT_ENV["POSTGRES_PASSWORD"]):
        assert secret not in log


def test_the_scheduler_prunes(stack):
    old = event(
        "old", time=at(days=-4000), errorMessage={"message": "x", "programmingLanguage": ""}
    )
    stack.record([old])
    wait_until(lambda: "Pruned runs: 1." in (stack.home / "scheduler.log").read_text(), "pruning")


def content(path):
    """A server that has run before keeps its higher sequences, so they are left out."""
    found = {}
    with path.open("rb") as file:
        for record in archive.read(file):
            if isinstance(record, archive.Table):
                rows = found[record.name] = []
            elif isinstance(record, archive.Rows):
                rows.extend(json.dumps(list(map(plain, x)), sort_keys=True) for x in record.rows)
    return {name: sorted(rows) for name, rows in found.items()}


def plain(value):
    """PostgreSQL respaces JSON and sorts its keys."""
    is_json = isinstance(value, str) and value.startswith(("{", "["))
    try:
        return json.loads(value) if is_json else repr(value)
    except ValueError:
        return value


def test_an_installation_moves_to_a_serving_postgresql_and_back(stack, tmp_path):
    stop(stack.processes["scheduler"])
    assert stack.processes["scheduler"].returncode == 0
    embedded = Installation(tmp_path)
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    embedded.run("restore", ROOT / "tests/upgrade/0.1.0.backup")
    token = embedded.run("token", "admin").stdout.strip()
    embedded.run("backup", first)
    assert first.stat().st_mode & 0o077 == 0

    stack.run("restore", first, "--replace")
    stack.run("backup", second)
    assert len(content(first)["catalog_edge"]) > 50
    assert content(second) == content(first)
    assert stack.request("GET", "me").status == 401
    stack.token = token
    assert (
        stack.request("POST", "lineage", json=event("new", "dw.sales.big", "moved")).status == 200
    )
    stack.settle()
    upstream = stack.get("impact", anchor="moved", direction="upstream")["results"]
    assert "dw.sales.orders" in [row["name"] for row in upstream]

    embedded.run("restore", second, "--replace")
    embedded.run("backup", third)
    assert content(third) == content(first)
