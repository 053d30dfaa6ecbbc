"""Signs in to a Superset server, and reads from its API. No message holds a credential."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

import msgspec
import urllib3
from urllib3.util import Url, parse_url

from catalog.commands.server import RETRY as SERVER_RETRY
from catalog.facts import BadInputError

RETRY = SERVER_RETRY.new(total=4, read=2, status_forcelist=[429, 500, 502, 503, 504])
TIMEOUT = urllib3.Timeout(connect=10, read=120)
PAGE_SIZE = 100
MAX_REDIRECTS = 5
#: After so many requests in a row with no answer, the server is taken to be down.
MAX_UNANSWERED = 3
PORTS = {"http": 80, "https": 443}
#: Where a browser's address goes on from the server's own.
PAGES = re.compile(r"/(?:superset/(?:welcome|dashboard)|api/v1|login|(?:dashboard|chart)/list)\b.*")


class NotGivenError(Exception):
    """One request has failed. The next may succeed."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


def _origin(url: Url) -> tuple[str | None, str | None, int | None]:
    return url.scheme, url.host, url.port or PORTS.get(url.scheme or "")


def _parsed(url: str) -> Url:
    with suppress(urllib3.exceptions.LocationParseError):
        return parse_url(url)
    return Url()


class Api:
    def __init__(self, url: str, environment: Mapping[str, str]) -> None:
        """Raises `BadInputError`, as does any request if nothing more can be read."""
        given = _parsed(url.strip())
        if "@" in url:
            raise BadInputError(
                "The URL may hold no credentials. Set SUPERSET_USERNAME and SUPERSET_PASSWORD."
            )
        if given.scheme not in PORTS or not given.host:
            raise BadInputError("Give the server as https://host or https://host:port.")
        self._origin, self.folder = _origin(given), PAGES.sub("", given.path or "").rstrip("/")
        self.host = f"{given.host}:{self._origin[2]}"
        self._url = f"{given.scheme}://{given.netloc}{self.folder}/api/v1/"
        self._login = {
            "username": environment.get("SUPERSET_USERNAME"),
            "password": environment.get("SUPERSET_PASSWORD"),
            "provider": environment.get("SUPERSET_PROVIDER") or "db",
            "refresh": True,
        }
        self._has_login = all(self._login.values())
        self._token = environment.get("SUPERSET_TOKEN", "").strip()
        self._refresh_token = environment.get("SUPERSET_REFRESH_TOKEN", "").strip()
        if not (self._has_login or self._token):
            raise BadInputError("Set SUPERSET_USERNAME and SUPERSET_PASSWORD, or SUPERSET_TOKEN.")
        if not re.fullmatch(r"[!-~]*", self._token + self._refresh_token):
            raise BadInputError("SUPERSET_TOKEN or SUPERSET_REFRESH_TOKEN holds more than a token.")
        self._pool = urllib3.PoolManager(retries=RETRY, timeout=TIMEOUT)
        self._unanswered, self._has_answered = 0, False

    def _send(self, method: str, path: str, token: str, body: object = None) -> dict[str, Any]:
        headers = {"Accept": "application/json", "Accept-Encoding": "gzip"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        url = self._url + path
        for _ in range(MAX_REDIRECTS):
            try:
                response = self._pool.request(
                    method, url, json=body, headers=headers, redirect=False
                )
            except urllib3.exceptions.HTTPError as error:
                self._unanswered += 1
                cause = getattr(error, "reason", None) or error
                if self._unanswered >= MAX_UNANSWERED or not self._has_answered:
                    raise BadInputError(f"{self.host} cannot be reached: {cause}") from None
                raise NotGivenError("The server gave no whole answer.") from None
            self._unanswered, self._has_answered = 0, True
            if not (location := response.get_redirect_location()):
                return _answer(response)
            url = self._redirected(url, location)
        raise NotGivenError("The server redirects too many times.")

    def _redirected(self, url: str, location: str) -> str:
        target = Url()
        with suppress(ValueError):
            target = _parsed(urljoin(url, location))
        if _origin(target) != self._origin:
            where = f"{target.scheme}://{target.netloc}" if target.host else "another place"
            raise NotGivenError(f"The server redirects to {where}, which is not followed.")
        return target.url

    def _sign_in(self) -> None:
        if not self._has_login:
            raise BadInputError(f"{self.host} refuses SUPERSET_TOKEN, which may have expired.")
        try:
            answer = self._send("POST", "security/login", "", self._login)
            self._token, self._refresh_token = _token(answer), str(answer.get("refresh_token", ""))
        except NotGivenError as error:
            hint = (
                "Check SUPERSET_USERNAME and SUPERSET_PASSWORD." if error.status == 401 else error
            )
            raise BadInputError(f"Signing in to {self.host} failed. {hint}") from None

    def _refresh(self) -> None:
        if self._refresh_token:
            with suppress(NotGivenError):
                self._token = _token(self._send("POST", "security/refresh", self._refresh_token))

    def get(self, path: str, *, renews: bool = True) -> dict[str, Any]:
        """Raises `NotGivenError`. A rejected token is refreshed, and then signed in for anew."""
        if not self._token:
            self._sign_in()
        for renew in (self._refresh, self._sign_in) if renews else ():
            try:
                return self._send("GET", path, self._token)
            except NotGivenError as error:
                if error.status != 401:
                    raise
            renew()
        return self._send("GET", path, self._token)

    def listing(self, kind: str, order: str) -> tuple[dict[int, dict[str, Any]], str | None]:
        """By ID. If they may not be all, it says why."""
        found: dict[int, dict[str, Any]] = {}
        counts = set[int]()
        # Pages shift if something is added or deleted meanwhile, and ties have no fixed order.
        for direction in ("asc", "desc"):
            if len(counts) > 1:
                found, counts = {}, set()
            try:
                self._pages(
                    kind, f"order_column:{order},order_direction:{direction}", found, counts
                )
            except NotGivenError as error:
                return found, str(error)
            if counts == {len(found)}:
                return found, None
        if len(counts) > 1:
            return found, "It changed while it was read."
        return found, f"It gave {len(found):,} of {max(counts):,}."

    def _pages(
        self, kind: str, order: str, found: dict[int, dict[str, Any]], counts: set[int]
    ) -> None:
        # A server may give smaller pages than are asked for.
        seen, page = set[int](), 0
        while True:
            answer = self.get(f"{kind}/?q=({order},page:{page},page_size:{PAGE_SIZE})")
            try:
                rows = msgspec.convert(answer.get("result"), list[dict[str, Any]])
                count = msgspec.convert(answer.get("count"), int)
                ids = msgspec.convert([x.get("id") for x in rows], list[int])
            except msgspec.ValidationError:
                raise NotGivenError("The answer is no listing of Superset's.") from None
            counts.add(count)
            found.update(zip(ids, rows, strict=True))
            if seen.issuperset(ids) or len(seen := seen.union(ids)) >= count:
                return
            page += 1


def _answer(response: urllib3.BaseHTTPResponse) -> dict[str, Any]:
    """An error's own text is not repeated, as it may quote a credential."""
    status = response.status
    if status == 422 and b'"msg"' in response.data:
        # The token is not the server's, as after a change of its secret key.
        raise NotGivenError("The server refuses the token.", 401)
    if status in {401, 403}:
        raise NotGivenError(f"The login may not read it (status {status}).", status)
    if status != 200:
        raise NotGivenError(f"The server answered with status {status}.", status)
    try:
        return msgspec.json.decode(response.data, type=dict[str, Any])
    except ValueError:
        raise NotGivenError("The answer is not Superset's JSON.") from None


def _token(answer: Mapping[str, Any]) -> str:
    token = answer.get("access_token")
    if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
        raise NotGivenError("The answer holds no token.")
    return token
