"""One YAML document of an export."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from catalog.readers.repo.documents import listed, mapping


class Kind(StrEnum):
    """An export has a folder for each, in the plural."""

    DATABASE = "database"
    DATASET = "dataset"
    CHART = "chart"
    DASHBOARD = "dashboard"


TITLE_KEYS = {
    Kind.DASHBOARD: "dashboard_title",
    Kind.CHART: "slice_name",
    Kind.DATASET: "table_name",
    Kind.DATABASE: "database_name",
}
_SETTING = re.compile(r"""[ \t-]*["']?(\w+)["']?:[ \t]*["']?(.*?)["']?[ \t]*(?: #.*)?""")


def text_of(value: object) -> str:
    """Empty for what is neither text nor a whole number."""
    return str(value) if isinstance(value, str | int) and not isinstance(value, bool) else ""


def decoded(value: object) -> Any:
    """Superset keeps settings as JSON in strings, and not every export unpacks them."""
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value)
    return value


def entries(value: object) -> list[dict[str, Any]]:
    return [mapping(x) for x in listed(value) if isinstance(x, dict)]


@dataclass(eq=False)
class Asset:
    kind: Kind
    file: str
    #: Its path in the archive, or else `file`.
    path: str
    body: Mapping[str, Any]
    #: The folder or archive that holds its export.
    export: str = ""
    #: When that was made, in ISO form, if it says.
    exported: str = ""
    #: The file's text, unless it is in an archive.
    text: str = field(default="", repr=False)

    def __getitem__(self, key: str) -> str:
        return text_of(self.body.get(key))

    @property
    def uuid(self) -> str:
        return self["uuid"].strip().lower() or self.place

    @property
    def title(self) -> str:
        return " ".join(self[TITLE_KEYS[self.kind]].split()) or "Untitled"

    @property
    def place(self) -> str:
        return self.file if self.file == self.path else f"{self.file}/{self.path}"

    @cached_property
    def _lines(self) -> dict[tuple[str, str | None], int]:
        found: dict[tuple[str, str | None], int] = {}
        for number, line in enumerate(self.text.split("\n"), 1):
            if len(line) < 500 and (setting := _SETTING.fullmatch(line)):
                found.setdefault((setting[1], setting[2]), number)
            if setting := re.match(r"\w+(?=:)", line):
                found.setdefault((setting[0], None), number)
        return found

    def line(self, key: str, value: str | None = None) -> int:
        """Where a key first has this value or, with none, stands at the top level."""
        return self._lines.get((key, value), 1)
