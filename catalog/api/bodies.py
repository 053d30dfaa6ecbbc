"""Reads a request's body, gzipped or not, and never more of it than a limit allows."""

import codecs
import gzip
import re
import zlib
from typing import TypeVar

import msgspec
from django.conf import settings
from django.http import HttpRequest
from rest_framework.exceptions import UnsupportedMediaType

from catalog.facts import BadInputError, LimitError

T = TypeVar("T")
ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
CHUNK = 1 << 20


def read_body(request: HttpRequest, what: str, setting: str) -> bytes:
    limit: int = getattr(settings, setting)
    encoding = request.headers.get("Content-Encoding", "identity").strip().lower()
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise UnsupportedMediaType("", f"Content-Encoding is {encoding!r}. Use gzip, or none.")
    stream = request if encoding == "identity" else gzip.GzipFile(fileobj=request, mode="rb")  # type: ignore[call-overload]
    chunks, size = [], 0
    try:
        while chunk := stream.read(CHUNK):
            chunks.append(chunk)
            size += len(chunk)
            if size > limit:
                raise LimitError(what, setting, limit)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInputError(f"The body is not valid gzip: {error}") from None
    return b"".join(chunks).removeprefix(codecs.BOM_UTF8)


def decoded(text: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadInputError(f"Bad request body: {error}") from None
    except RecursionError:
        raise BadInputError("The body is nested too deeply.") from None


def read_json(request: HttpRequest, shape: type[T]) -> T:
    text = read_body(request, "The body", "MAX_UPLOAD_BYTES")
    if b"\\u0000" in text and (found := ESCAPED_NUL.search(text)):
        raise BadInputError(f"The body holds a NUL character (byte {found.end() - 6}).")
    return decoded(text or b"{}", shape)
