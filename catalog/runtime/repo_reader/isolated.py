"""`read_folder` in a child process. A file that takes too long is left out of the next try."""

from math import inf

from msgspec import Raw
from msgspec.msgpack import decode, encode

from catalog.facts import BadInputError
from catalog.readers.repo.folder import Listing, Outside
from catalog.readers.repo.model import Findings
from catalog.runtime.children.pool import Child, LateError, Pool, StoppedError
from catalog.runtime.repo_reader.protocol import Asks, Limits, Message, Reply, Request, seconds_for

# Each costs the whole time limit, and a new reading of the files before it.
MAX_REFUSALS = 10

# It holds much of the folder in memory, so it stays only for a reading that follows at once.
_pool = Pool(
    "The reader of folders", "catalog.runtime.repo_reader.child", is_sandboxed=True, idle_seconds=5
)


def read_folder(listing: Listing, outside: Outside, limits: Limits) -> Findings:
    refusals: dict[str, str] = {}
    while True:
        try:
            with _pool.child() as child:
                reading = _Reading(child, outside, limits, refusals)
                return reading.findings(listing)
        except StoppedError as error:
            reason = _too_slow(limits) if isinstance(error, LateError) else _too_large(limits)
        if not reading.path:
            raise BadInputError(f"The folder could not be read. {reason}")
        refusals[reading.path] = reason
        if len(refusals) > MAX_REFUSALS:
            raise BadInputError(f"{reason} That is so for each of {', '.join(refusals)}.")


def _too_slow(limits: Limits) -> str:
    setting = f"HEADWATER_MAX_STATEMENT_SECONDS = {limits.seconds:g}"
    return f"The time to read it is over the limit {setting}."


def _too_large(limits: Limits) -> str:
    setting = f"HEADWATER_MAX_TEMPLATE_MEMORY_BYTES = {limits.memory_bytes}"
    return f"The reader stopped on it. It may be over the limit {setting}."


class _Reading:
    def __init__(
        self, child: Child, outside: Outside, limits: Limits, refusals: dict[str, str]
    ) -> None:
        self._child, self._outside, self._limits, self._refusals = child, outside, limits, refusals
        #: The file that the child is reading, if any.
        self.path = ""

    def findings(self, listing: Listing) -> Findings:
        child = self._child
        child.allow(seconds_for("", self._limits))
        child.send(encode(Request(listing, self._limits, self._refusals)))
        while (message := decode(child.receive(), type=Message)).asks is not Asks.ANSWER:
            if message.asks is Asks.BEGIN:
                self.path = decode(message.body, type=str)
                self._outside.begin(self.path)
                child.allow(seconds_for(self.path, self._limits))
                continue
            # The time that a reply takes is not the file's.
            left = child.allow(inf)
            try:
                reply = Reply(Raw(encode(self._reply(message))))
            except BadInputError as error:
                reply = Reply(Raw(encode(None)), str(error))
            child.allow(left)
            child.send(encode(reply))
        return decode(message.body, type=Findings)

    def _reply(self, message: Message) -> object:
        if message.asks is Asks.COLUMNS:
            parts, namespace = decode(message.body, type=tuple[tuple[str, ...], str | None])
            return self._outside.columns(parts, namespace)
        if message.asks is Asks.MEMBERS:
            return self._outside.members(*decode(message.body, type=tuple[str, str]))
        path = decode(message.body, type=str)
        if message.asks is Asks.TEXT:
            return self._outside.text(path)
        if message.asks is Asks.FILES_UNDER:
            return self._outside.files_under(path)
        return self._outside.settings(path)
