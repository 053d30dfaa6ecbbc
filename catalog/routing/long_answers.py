"""JSON that may be too long to hold in memory."""

from collections.abc import Iterator, Mapping
from itertools import chain

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from msgspec.json import encode

from catalog.routing.local_request import LocalRequest

CHUNK_BYTES = 4 * 1024 * 1024


def long_json(request: HttpRequest, answer: Mapping[str, object]) -> HttpResponseBase:
    """Values that are iterators become arrays. An answer of several chunks is streamed."""
    chunks = _chunks(_pieces(answer))
    first = next(chunks)
    if len(first) < CHUNK_BYTES or isinstance(request, LocalRequest):
        return HttpResponse(chain([first], chunks), "application/json")
    return StreamingHttpResponse(chain([first], chunks), "application/json")


def _pieces(answer: Mapping[str, object]) -> Iterator[bytes]:
    yield b"{"
    for place, (key, value) in enumerate(answer.items()):
        yield b"," * bool(place) + encode(key) + b":"
        if isinstance(value, Iterator):
            yield b"["
            yield from (b"," * bool(at) + encode(item) for at, item in enumerate(value))
            yield b"]"
        else:
            yield encode(value)
    yield b"}"


def _chunks(pieces: Iterator[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
