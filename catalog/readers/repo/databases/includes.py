"""Files that other files run, with psql's `\\i`, SQL*Plus' `@` or sqlcmd's `:r`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from catalog.facts import Gap
from catalog.readers.sql.definitions import Defaults
from catalog.readers.sql.inventory import Inventory
from catalog.readers.sql.syntax.cursor import Name
from catalog.readers.unknowns import UNKNOWN, has_unknown, readable

#: A catalog, a schema, and a search path.
Place = tuple[str | None, str | None, Name]
MISSING = re.compile(r"It runs (.*), which is not in the folder\.")


def missing_path(gap: Gap) -> str | None:
    found = MISSING.fullmatch(gap.message)
    return found[1] if found else None


class Includes:
    def __init__(self, found: Mapping[str, Inventory], files: Iterable[str]) -> None:
        self.gaps: dict[str, list[Gap]] = defaultdict(list)
        self._callers: dict[str, list[tuple[str, Defaults]]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        #: For each file, the paths that it runs, with the defaults that they leave.
        self.left: dict[str, dict[str, Defaults]] = defaultdict(dict)
        for file in files:
            self._by_name[posixpath.basename(file).lower()].append(file)
        for file, inventory in found.items():
            for path, line, defaults in inventory.includes:
                meant = self._files(file, path)
                for included in (x for x in meant if x in found):
                    self._callers[included].append((file, defaults))
                if len(meant) == 1 and (left := found.get(meant[0], Inventory()).leaves):
                    self.left[file][path] = left
                if not meant:
                    message = f"It runs {readable(path)}, which is not in the folder."
                    self.gaps[file].append(Gap("unsupported", message, line))

    def _files(self, caller: str, path: str) -> list[str]:
        """The client's working folder is not known, so a path counts by its ending."""
        name = posixpath.basename(path).lower()
        names = [name, f"{name}.sql"]
        if has_unknown(name) and UNKNOWN.sub("", name).removesuffix(".sql"):
            pattern = ".*".join(map(re.escape, UNKNOWN.split(name)[::2]))
            names = [x for x in self._by_name if re.fullmatch(rf"{pattern}(?:\.sql)?", x)]
        found = [file for each in names for file in self._by_name.get(each, ())]
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(caller), path))

        def nearness(file: str) -> tuple[int, int]:
            folders = [posixpath.dirname(x).lower().split("/") for x in (file, beside, caller)]
            ending = posixpath.commonprefix([folders[0][::-1], folders[1][::-1]])
            return len(ending), len(posixpath.commonprefix([folders[0], folders[2]]))

        best = max(map(nearness, found), default=None)
        return [file for file in found if nearness(file) == best]

    def run_with(self, file: str) -> set[str]:
        """The files that run it, and all that it or they run."""
        callers = {x: {caller for caller, _ in found} for x, found in self._callers.items()}
        together = new = {file}
        while new:
            new = {caller for x in new for caller in callers.get(x, ())} - together
            together = together | new
        while new := {x for x, by in callers.items() if by & together} - together:
            together = together | new
        return together - {file}

    def inherited(self) -> dict[str, Place]:
        """The defaults that hold in a file, where all who run it with any agree on them."""
        found = {file: self._places(file) for file in self._callers}
        return {file: places.pop() for file, places in found.items() if len(places) == 1}

    def run_in_several(self) -> dict[str, list[str]]:
        """The files whose callers do not agree, with the schemas that they name."""
        found = {file: self._places(file) for file in self._callers}
        return {
            file: sorted({".".join(filter(None, x[:2])) for x in places})
            for file, places in found.items()
            if len(places) > 1
        }

    def _places(self, file: str) -> set[Place]:
        places, seen, waiting = set[Place](), {file}, [file]
        while waiting:
            for caller, defaults in self._callers.get(waiting.pop(), ()):
                if defaults.catalog or defaults.schema:
                    catalog, schema = (
                        x and (f'"{x.text}"' if x.quoted else x.text.lower())
                        for x in (defaults.catalog, defaults.schema)
                    )
                    places.add((catalog or None, schema or None, defaults.search))
                elif caller not in seen:
                    seen.add(caller)
                    waiting.append(caller)
        # Callers that differ only further down the search path still agree on the schema.
        firsts = {(catalog, schema, ()) for catalog, schema, _ in places}
        return {*firsts} if len(firsts) < len(places) else places
