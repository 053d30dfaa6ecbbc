"""Makes a script of each data source and dashboard."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from catalog.facts import Column, Gap, ProcessType
from catalog.readers import names
from catalog.readers.bi.connections import configured
from catalog.readers.bi.dashboards import as_data_source
from catalog.readers.bi.listing import listing_of
from catalog.readers.bi.model import Dashboard, DataSource, Field, Tool, UnreadText
from catalog.readers.bi.sql_text import DIALECT, Writer, one_line
from catalog.readers.redact import redact_code
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import FoundScript, Makes, Settings
from catalog.readers.source_labels import PLATFORM_NAMES
from catalog.readers.sql.model import ObjectKind
from catalog.readers.unknowns import readable
from catalog.text.words import words_in


def distinct_names(wanted: Mapping[str, str]) -> dict[str, str]:
    """By path. Two files that want one name each get their folder, or else their path, after it."""
    found = dict(wanted)
    for place in (posixpath.dirname, str):
        counts = Counter(name.lower() for name in found.values())
        for path in (path for path, name in list(found.items()) if counts[name.lower()] > 1):
            found[path] = f"{wanted[path]} ({place(path)})" if place(path) else wanted[path]
    return found


def _shown(text: str | None) -> str | None:
    return redact_code(readable(text.replace("\0", " "))).strip() or None if text else None


def _description(field: Field, charts: Sequence[str]) -> str | None:
    where = f"In the {'charts' if charts[1:] else 'chart'} {', '.join(charts)}." if charts else None
    return _shown(" ".join(filter(None, (where, field.description))))


def script_of(tool: Tool, dataset: DataSource | Dashboard, settings: Settings) -> FoundScript:
    source, charts = as_data_source(dataset) if isinstance(dataset, Dashboard) else (dataset, {})
    writer = Writer(tool, source, partial(configured, settings=settings))
    columns = tuple(
        Column(
            one_line(x.name) or " ",
            x.type,
            _description(x, charts.get(x.name, ())),
            formula=_shown(x.formula),
            charts=tuple(map(one_line, charts.get(x.name, ()))),
        )
        for x in writer.fields
    )
    makes = Makes(
        (names.SIBLING_MARK + tool, *(one_line(x) or " " for x in source.name)),
        ObjectKind.DASHBOARD if isinstance(dataset, Dashboard) else ObjectKind.VIEW,
        columns=columns,
        description=_shown(source.description),
        column_lines=tuple(x.line for x in writer.fields),
    )
    gaps = (*source.gaps, *writer.gaps)
    texts = (x for x in gaps if isinstance(x, UnreadText))
    unread = sorted({(x.line or 1, word) for x in texts for word in words_in(x.text)})
    if unread:
        # Preflight finds the scripts to read again by the words of their SQL.
        writer.lines.append((f"-- Not read: * {' '.join(x for _, x in unread)}", source.line))
    return FoundScript(
        source.file,
        "\n".join(text for text, _ in writer.lines),
        tuple(line for _, line in writer.lines),
        name=f"{source.file}: {one_line('.'.join(source.name)).strip()}",
        type=ProcessType.QUERY,
        integration=PLATFORM_NAMES[tool],
        dialect=DIALECT,
        makes=makes,
        gaps=tuple(dict.fromkeys(Gap(x.kind, x.message, x.line) for x in gaps)),
        written=((1, listing_of(source, writer.relations, columns)),),
        connections=tuple(writer.connections.values()),
        unread_names=tuple(unread),
    )


def add_datasets(folder: Folder, tool: Tool, datasets: Iterable[DataSource | Dashboard]) -> None:
    """Their names must differ, or one would replace the other: see `distinct_names`."""
    found = [script_of(tool, x, folder.settings(x.file)) for x in datasets]
    folder.findings.scripts += found
