"""Pairs of sources that are likely to be one system under two names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import TypedDict

from django.db.models import Count, QuerySet

from catalog.access import Access
from catalog.graph import shapes
from catalog.graph.summaries import ref
from catalog.models import Dataset, Merge, Source
from catalog.readers import names
from catalog.text.plurals import counted

LOOPBACK = {"127.0.0.1", "[::1]", "0.0.0.0"}
# A name in more sources than this is a template, such as a table of every tenant.
MAX_SOURCES_OF_A_NAME = 12
EXAMPLES = 3
Pair = tuple[int, int]


class Duplicate(TypedDict):
    #: The one with fewer datasets.
    source: shapes.Ref
    into: shapes.Ref
    reasons: list[str]
    shared_count: int
    examples: list[str]


def _identifiers() -> QuerySet[Dataset]:
    return Dataset.objects.filter(removed_at=None)


def likely(access: Access) -> list[Duplicate]:
    """Likely duplicates, best first: on one host, then by the count of names in common."""
    access.require_admin()
    rows = Source.objects.exclude(pk__in=Merge.objects.values("source"))
    sources = {x.pk: x for x in rows if not names.is_reference(x.name)}
    sizes = dict(_identifiers().values_list("source").annotate(count=Count("*")))
    shared = _shared_names(sources)
    neighbours = _on_one_host(x for x in sources.values() if x.pk in sizes)
    ranked = []
    for pair in shared.keys() | neighbours:
        small, large = sorted(pair, key=lambda pk: (sizes[pk], -pk))
        common, is_near = sorted(shared.get(pair, ())), pair in neighbours
        schemes = {_scheme(sources[pk].name) for pk in pair}
        if is_near and not common and len(schemes) > 1:
            continue
        if not is_near and len(common) < 3 and len(common) * 2 < sizes[small]:
            continue
        reasons = ["The host looks the same"] * is_near
        reasons += [f"{counted(len(common), 'name')} in common"] * bool(common)
        found: Duplicate = {
            "source": ref(sources[small]),
            "into": ref(sources[large]),
            "reasons": reasons,
            "shared_count": len(common),
            "examples": common[:EXAMPLES],
        }
        ranked.append(((-len(reasons), -len(common), pair), found))
    return [found for _, found in sorted(ranked, key=lambda item: item[0])]


def _shared_names(sources: Mapping[int, Source]) -> dict[Pair, set[str]]:
    """For each pair of sources, the names that both have and that are not yet aliases."""
    by_name: dict[str, dict[int, int]] = defaultdict(dict)
    for pk, merged, source, key in _identifiers().values_list("pk", "merged_into", "source", "key"):
        if source in sources:
            by_name[key if key.startswith("/") else key.lower()][source] = merged or pk
    shared = defaultdict(set)
    for name, found in by_name.items():
        if 1 < len(found) <= MAX_SOURCES_OF_A_NAME:
            for first, second in combinations(sorted(found), 2):
                if found[first] != found[second]:
                    shared[first, second].add(name)
    return shared


def _on_one_host(sources: Iterable[Source]) -> set[Pair]:
    by_host = defaultdict(list)
    for source in sources:
        if host := _host(source.name):
            by_host[host.partition(".")[0]].append((source.pk, host))
    return {
        (first, second)
        for found in by_host.values()
        for (first, one), (second, other) in combinations(sorted(found), 2)
        # `db` may be short for `db.example.com`, but `db.eu` is not `db.us`.
        if f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
    }


def _scheme(namespace: str) -> str:
    return namespace.partition(":")[0]


def _host(namespace: str) -> str:
    server = namespace.partition("://")[2].partition("/")[0]
    host, _, port = server.rpartition(":")
    host = host if port.isdigit() else server
    return "localhost" if host in LOOPBACK else host
