"""Reads a folder, in the child process that `isolated` starts."""

import gc
from typing import Any

from msgspec import Raw
from msgspec.msgpack import decode, encode

from catalog.facts import BadInputError
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import Settings
from catalog.readers.repo.reading import read_folder
from catalog.readers.sql.model import ColumnTypes
from catalog.runtime.children import loop
from catalog.runtime.children.channel import Channel
from catalog.runtime.repo_reader.protocol import Asks, Message, Reply, Request, seconds_for

#: Several readers ask for each file, so this much of the texts is kept.
MAX_KEPT_CHARACTERS = 32_000_000


class _Parent:
    def __init__(self, channel: Channel, request: Request) -> None:
        self._channel, self._limits, self._refusals = channel, request.limits, request.refusals
        self._texts: dict[str, str] = {}
        self._room = MAX_KEPT_CHARACTERS

    def _ask(self, asks: Asks, body: object, shape: Any) -> Any:
        self._channel.send(encode(Message(asks, Raw(encode(body)))))
        reply = decode(self._channel.receive(), type=Reply)
        if reply.error:
            raise BadInputError(reply.error)
        return decode(reply.body, type=shape)

    def text(self, path: str) -> str | None:
        if path in self._texts:
            return self._texts[path]
        text: str | None = self._ask(Asks.TEXT, path, str | None)
        if text is not None and len(text) <= self._room:
            self._texts[path] = text
            self._room -= len(text)
        return text

    def members(self, path: str, pattern: str) -> dict[str, bytes]:
        return dict(self._ask(Asks.MEMBERS, (path, pattern), dict[str, bytes]))

    def files_under(self, folder: str) -> list[str]:
        return list(self._ask(Asks.FILES_UNDER, folder, list[str]))

    def settings(self, path: str) -> Settings:
        settings: Settings = self._ask(Asks.SETTINGS, path, Settings)
        return settings

    def columns(self, parts: tuple[str, ...], namespace: str | None) -> ColumnTypes | None:
        columns: ColumnTypes | None = self._ask(Asks.COLUMNS, (parts, namespace), Any)
        return columns

    def begin(self, path: str) -> str | None:
        loop.end_after(2 * seconds_for(path, self._limits) + 1, of_processor_time=True)
        self._channel.send(encode(Message(Asks.BEGIN, Raw(encode(path)))))
        return self._refusals.get(path)


def answer(message: bytes, parent: Channel) -> bytes:
    request = decode(message, type=Request)
    loop.limit_memory(request.limits.memory_bytes)
    # Most of what it reads stays alive, and the collector would keep scanning that.
    gc.freeze()
    gc.set_threshold(50_000)
    findings = read_folder(Folder(request.listing, _Parent(parent, request)))
    return encode(Message(Asks.ANSWER, Raw(encode(findings))))
