"""Calls the server that HEADWATER_URL names."""

import gzip
import os
from collections.abc import Mapping
from typing import Any

import click
import msgspec
import urllib3

RETRY = urllib3.Retry(
    total=5,
    read=0,
    redirect=False,
    backoff_factor=0.3,
    status_forcelist=[502, 503, 504],
    allowed_methods=None,
    raise_on_status=False,
)


class Server:
    def __init__(self, url: str, token: str) -> None:
        self._url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
        self._pool = urllib3.PoolManager(retries=RETRY, timeout=urllib3.Timeout(connect=10))

    def get(self, path: str, query: Mapping[str, object]) -> Any:
        fields = {name: str(value) for name, value in query.items() if value is not None}
        return self._request("GET", path, fields=fields, headers=self._headers)

    def post(self, path: str, body: bytes) -> Any:
        headers = {**self._headers, "Content-Type": "application/json", "Content-Encoding": "gzip"}
        return self._request("POST", path, body=gzip.compress(body, 1), headers=headers)

    def _request(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._pool.request(method, f"{self._url}/api/v1/{path}", **options)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            raise click.ClickException(f"HEADWATER_URL cannot be reached: {cause}") from None
        try:
            answer = msgspec.json.decode(response.data, type=dict[str, Any])
        except msgspec.DecodeError:
            raise click.ClickException(
                f"HEADWATER_URL answered with status {response.status}, and not as Headwater does."
            ) from None
        if response.status >= 300:
            place = (
                f"Line {answer['line']}, column {answer['column']}: " if "line" in answer else ""
            )
            raise click.ClickException(place + answer.get("detail", f"Status {response.status}."))
        return answer


def chosen_server(user: str | None) -> Server | None:
    url, token = (os.environ.get(f"HEADWATER_{name}", "").strip() for name in ("URL", "TOKEN"))
    if not url:
        return None
    if not token:
        raise click.UsageError("HEADWATER_URL is set, so HEADWATER_TOKEN is needed too.")
    if user:
        raise click.UsageError("--as is for local commands. On a server, the token says who acts.")
    return Server(url, token)
