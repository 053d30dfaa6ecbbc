"""Finds what a name or an ID stands for. What the caller may not see does not exist."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Protocol, TypedDict, TypeVar

from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Lower

from catalog.access import Access
from catalog.facts import BadInputError, DatasetName
from catalog.models import Catalog, Dataset, Merge, Process, Schema, Source, Workspace, bulk
from catalog.models.base import NOW
from catalog.models.links import ExternalId
from catalog.names.entries import Entry, lowered, parts_of
from catalog.names.resolver import Endings, Resolver
from catalog.readers import names

Entity = Dataset | Process | Schema | Catalog | Source | Workspace
E = TypeVar("E", bound=Entity)

MAX_COMPARED = 3000
MAX_CANDIDATES = 50
DATASET_PREFIXES = {"table", "view", "volume", "stream", "dashboard"}


class Viewpoint(Protocol):
    """Who asks, and as of when. `graph.lineage.Lineage` is one."""

    access: Access
    moment: int

    def current(self, dataset: int) -> int: ...

    def as_named_then(self, dataset: int) -> int: ...


class Candidate(TypedDict):
    id: str
    name: str
    namespace: str


class NameLookupError(BadInputError):
    def __init__(self, message: str, candidates: Sequence[Candidate] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


class NotFoundError(NameLookupError):
    pass


class AmbiguousError(NameLookupError):
    pass


def candidate(entity: Entity) -> Candidate:
    name, namespace = entity.name, ""
    if isinstance(entity, Dataset):
        namespace = entity.schema.catalog.source.name
    elif isinstance(entity, Process):
        namespace = entity.workspace.name
    elif isinstance(entity, Schema):
        name, namespace = f"{entity.catalog.name}.{name}", entity.catalog.source.name
    elif isinstance(entity, Catalog):
        namespace = entity.source.name
    return {"id": entity.uid, "name": name, "namespace": namespace}


def _rows() -> QuerySet[Dataset]:
    return Dataset.objects.filter(removed_at=None).select_related("source", "merged_into")


def identifiers(text: str, namespace: str | None) -> list[Dataset]:
    """The rows, merged or not, that go by this name or ID. The caller must check access."""
    rows = _rows()
    spellings = {text, ".".join(map(names.quoted_part, names.name_parts(text)))}
    if path := names.path_name(f"file:{text}" if text.startswith("/") else text):
        spellings.add(names.full_name(path))
    found = list(rows.filter(Q(uid=text) | Q(lookup__in={x.lower() for x in spellings})))
    if by_id := [row for row in found if row.uid == text]:
        return by_id
    if not found and (whole := names.whole_table(text)) != text:
        # A shard or a partition means its table.
        folded = identifiers(whole, namespace)
        if folded := [x for x in folded if x.source.name in ("bigquery", names.DEFAULT)]:
            return folded
    if namespace is None and not found and "://" in text and text.count("/") > 2:
        namespace, _, text = text.rpartition("/")
    if namespace is not None:
        name = names.dataset_name(namespace, text)
        found = [row for row in found if row.source.name == names.source_name(namespace)]
        found += rows.filter(source__name=name.namespace, key=names.identity_key(name))
    found = list(dict.fromkeys(found))
    exact = [row for row in found if _is_spelled(row.identifier, text, spellings)]
    # Another letter case will do for a table that is alone in having it, but never for a path.
    return exact or [row for row in found if not row.identifier.is_path or namespace is not None]


def _is_spelled(identifier: DatasetName, text: str, spellings: Collection[str]) -> bool:
    if identifier.is_path:
        return names.full_name(identifier) in spellings
    as_platform_reads_it = names.dataset_name(identifier.namespace, text, is_table=True)
    is_same = names.identity_key(as_platform_reads_it) == names.identity_key(identifier)
    return is_same or identifier.name == text


def _placed_at(text: str, namespace: str | None) -> list[Dataset]:
    """As `catalog.schema.table`, where a two-part name's catalog is named after its source."""
    rest, _, label = text.rpartition(".")
    catalog, _, schema = rest.rpartition(".")
    rows = (
        _rows()
        .alias(word=Lower("label"))
        .filter(word=label.lower(), schema__name=schema, schema__catalog__name=catalog)
    )
    return list(rows.filter(source__name=names.source_name(namespace)) if namespace else rows)


def _placed_ending_in(name: DatasetName) -> list[Dataset]:
    """By the last levels of their place in the catalog tree, which may not be their names'."""
    parts, is_stage = parts_of(name), name.name.startswith(names.STAGE_MARK)
    rows = _rows().alias(word=Lower("label")).filter(word=Lower(Value(parts[-1])), listed=True)
    found: list[Dataset] = []
    for row in rows.select_related("schema__catalog__source"):
        catalog = row.schema.catalog
        # Databend calls a catalog that is named after its source `default`.
        top = names.DEFAULT if catalog.name == catalog.source.name else catalog.name
        levels = lowered((top, row.schema.name, row.label))
        if (
            levels[-len(parts) :] == lowered(parts)
            and row.name.startswith(names.STAGE_MARK) == is_stage
        ):
            found.append(row)
    return found


class _DatasetSearch:
    """Gathers the candidates for one name, and lets the resolver choose."""

    def __init__(self, viewpoint: Viewpoint, text: str, namespace: str | None) -> None:
        self._viewpoint, self._resolver = viewpoint, Resolver(viewpoint.access)
        self._text, self._namespace = text, namespace
        self._name = DatasetName(
            names.DEFAULT, ".".join(map(names.quoted_part, names.name_parts(text)))
        )
        self._loaded: dict[int, Dataset] = {}

    def by_whole_name(self, endings: Endings) -> list[Dataset]:
        """With `endings`, a short name that is no longer in use gives way to the longer one."""
        text, namespace = self._text, self._namespace
        attempts: tuple[Callable[[], Iterable[Dataset]], ...] = (
            lambda: identifiers(text, namespace),
            lambda: identifiers(names.STAGE_MARK + text, namespace),
            lambda: _placed_at(text, namespace),
            lambda: _rows().filter(_given(ExternalId.Level.DATASET, text)),
        )
        for attempt in attempts:
            if whole := self._entries_of(attempt()):
                is_name = names.lookup_of(whole[0].name) == self._name.name.lower()
                # A name that is no longer in use may well have been at the moment asked about.
                if is_name and namespace is None and self._viewpoint.moment == NOW:
                    longer = self._resolver.longer(self._name, whole, endings)
                    return self._best(whole, self._seen(longer))
                return self._best(whole, [])
        return []

    def by_ending(self, endings: Endings) -> list[Dataset]:
        longer = self._seen(self._resolver.longer(self._name, (), endings))
        if endings is Endings.ANY and not self._in_namespace(longer):
            longer = self._entries_of(_placed_ending_in(self._name))
        if self._viewpoint.moment != NOW:
            # One that is dropped now may be the one that was live then.
            longer = [replace(x, is_listed=True) for x in longer]
        return self._best([], self._in_namespace(longer))

    def _in_namespace(self, found: list[Entry]) -> list[Entry]:
        source = self._namespace and names.source_name(self._namespace)
        return [x for x in found if not source or x.name.namespace == source]

    def _entries_of(self, rows: Iterable[Dataset]) -> list[Entry]:
        rows = list(rows)
        self._loaded |= {row.pk: row for row in rows}
        return self._seen(list(map(Entry.of, rows)))

    def _seen(self, found: list[Entry]) -> list[Entry]:
        """Each as the dataset that it is since any rename, if the caller may see that."""
        current = [replace(x, dataset=self._viewpoint.current(x.dataset)) for x in found]
        visible = self._viewpoint.access.visible_datasets({x.dataset for x in current})
        return [self._as_named_then(x) for x in current if x.dataset in visible]

    def _as_named_then(self, entry: Entry) -> Entry:
        """A table's present name also finds it in the time before it was renamed."""
        then = self._viewpoint.as_named_then(entry.dataset)
        is_visible = then != entry.dataset and self._viewpoint.access.visible_datasets([then])
        return replace(entry, dataset=then) if is_visible else entry

    def _best(self, whole: list[Entry], longer: list[Entry]) -> list[Dataset]:
        best = self._resolver.best(parts_of(self._name), whole, longer, is_question=True)
        ids = sorted(x.dataset for x in best)
        rows = self._loaded | Dataset.objects.in_bulk(set(ids) - self._loaded.keys())
        return [rows[pk] for pk in ids if not rows[pk].merged_into_id]


def _is_real(entity: Entity) -> bool:
    """For containers: a reference source or a merged one makes no name ambiguous."""
    source = candidate(entity)["namespace"]
    return not (names.is_reference(source) or Merge.objects.filter(source__name=source).exists())


def _given(level: ExternalId.Level, text: str) -> Q:
    """The row to which a file gave this Reference ID."""
    rows = ExternalId.objects.filter(level=level, reference_id=text, column=None)
    return Q(pk__in=rows.values("object_id"))


def _processes(lineage: Viewpoint, text: str, namespace: str | None) -> Sequence[Entity]:
    found = lineage.access.processes().filter(Q(uid=text) | Q(name=text))
    return list(found.filter(workspace__name=namespace) if namespace else found)


def _schemas(lineage: Viewpoint, text: str, namespace: str | None) -> Sequence[Entity]:
    catalog, _, schema = text.rpartition(".")
    wanted = Q(uid=text) | Q(catalog__name__iexact=catalog, name__iexact=schema)
    # A two-part name sits in a catalog named after its source, which users leave out.
    wanted |= Q(catalog__name=F("catalog__source__name"), name__iexact=text)
    if path := names.path_name(text):
        wanted |= Q(catalog__name=path.namespace, name=path.name)
    found = lineage.access.schemas().filter(wanted | _given(ExternalId.Level.SCHEMA, text))
    if namespace:
        found = found.filter(catalog__source__name=names.source_name(namespace))
    return list(found)


def _catalogs(lineage: Viewpoint, text: str, namespace: str | None) -> Sequence[Entity]:
    wanted = Q(uid=text) | Q(name__iexact=text) | _given(ExternalId.Level.CATALOG, text)
    found = lineage.access.catalogs().filter(wanted)
    if namespace:
        found = found.filter(source__name=names.source_name(namespace))
    return list(found)


def _sources(lineage: Viewpoint, text: str, _: str | None) -> Sequence[Entity]:
    wanted = Q(uid=text) | Q(name=names.source_name(text)) | _given(ExternalId.Level.SOURCE, text)
    return list(lineage.access.sources().filter(wanted))


def _workspaces(lineage: Viewpoint, text: str, _: str | None) -> Sequence[Entity]:
    return list(lineage.access.workspaces().filter(Q(uid=text) | Q(name=text)))


FINDERS: dict[str, Callable[[Viewpoint, str, str | None], Sequence[Entity]]] = {
    "process": _processes,
    "source": _sources,
    "schema": _schemas,
    "catalog": _catalogs,
    "workspace": _workspaces,
}


def all_named(
    lineage: Viewpoint,
    kind: str,
    text: str,
    namespace: str | None = None,
    endings: Endings = Endings.NONE,
) -> Sequence[Entity]:
    """The best of those that have just this name or ID."""
    if kind == "dataset":
        return _DatasetSearch(lineage, text, namespace).by_whole_name(endings)
    found = FINDERS[kind](lineage, text, namespace)
    return found if len(found) < 2 else list(filter(_is_real, found)) or found


def datasets_ending_in(
    lineage: Viewpoint, text: str, namespace: str | None = None, endings: Endings = Endings.ANY
) -> Sequence[Dataset]:
    return _DatasetSearch(lineage, text, namespace).by_ending(endings)


def only(text: str, found: Sequence[E]) -> E:
    if len(found) == 1:
        return found[0]
    rows = found[:MAX_CANDIDATES]
    candidates = sorted(map(candidate, rows), key=lambda c: (c["namespace"], c["name"]))
    listed = "; ".join(f"{c['name']} in {c['namespace']} (ID {c['id']})" for c in candidates)
    more = f"; and {len(found) - len(rows):,} more" if len(found) > len(rows) else ""
    is_one_name = len({c["name"].lower() for c in candidates}) == 1
    wanted = "a namespace" if is_one_name else "the full name"
    raise AmbiguousError(
        f"{text!r} is ambiguous. Give {wanted} or an ID: {listed}{more}.", candidates
    )


def find(
    lineage: Viewpoint,
    text: str,
    kinds: Sequence[str],
    namespace: str | None = None,
    endings: Endings = Endings.NONE,
) -> Entity:
    """Tries the kinds in turn, unless a prefix such as `schema:` names one.

    The end of a dataset's name comes last, so that it hides nothing that has the whole name.
    """
    text = text.strip()
    attempts = [(kind, text) for kind in kinds]
    prefix, _, rest = text.partition(":")
    prefix = "dataset" if prefix in DATASET_PREFIXES else prefix
    if rest and prefix in kinds:
        attempts.insert(0, (prefix, rest))
    for kind, name in attempts:
        if found := all_named(lineage, kind, name, namespace, endings):
            return only(text, found)
    for name in (name for kind, name in attempts if kind == "dataset"):
        if found := datasets_ending_in(lineage, name, namespace, endings):
            return only(text, found)
    near = _near(lineage, attempts[0][1]) if attempts[0][0] == "dataset" else []
    hint = f" Did you mean {' or '.join(dict.fromkeys(c['name'] for c in near))}?" if near else ""
    where = f" in {namespace}" if namespace else ""
    raise NotFoundError(f"Nothing is named {text!r}{where}.{hint}", near)


def find_anchor(lineage: Viewpoint, text: str, namespace: str | None = None) -> Dataset | Process:
    found = find(lineage, text, ("dataset", "process"), namespace, Endings.ANY)
    assert isinstance(found, Dataset | Process)
    return found


def find_dataset(
    lineage: Viewpoint, text: str, namespace: str | None = None, endings: Endings = Endings.ANY
) -> Dataset:
    found = find(lineage, text, ("dataset",), namespace, endings)
    assert isinstance(found, Dataset)
    return found


def find_to_change(lineage: Viewpoint, text: str, namespace: str | None = None) -> Dataset:
    """A single word is enough to ask about a dataset, but not to change or link it."""
    return find_dataset(lineage, text, namespace, Endings.QUALIFIED)


def _near(lineage: Viewpoint, text: str) -> list[Candidate]:
    text = text.lower()[:200]
    label = text.replace("/", ".").rpartition(".")[2] or text
    listed = lineage.access.datasets().filter(listed=True)
    # In a large catalog only those that share a part of the name can be compared.
    pools = (
        listed.filter(lookup__contains=label),
        listed.filter(lookup__startswith=text.removesuffix(label) or label[:2]),
        listed,
    )
    scores = {}
    for pool in pools:
        for pk, name, short in pool.values_list("pk", "name", "label")[: MAX_COMPARED // 3]:
            scores[pk] = _likeness(text, name.lower()), _likeness(label, short.lower())
    best = sorted(scores, key=lambda pk: -sum(scores[pk]))[:3]
    rows = Dataset.objects.filter(pk__in=bulk.among(best)).in_bulk()
    return [candidate(rows[pk]) for pk in best if max(scores[pk]) >= 0.7]


def _likeness(first: str, second: str) -> float:
    matcher = SequenceMatcher(None, first, second)
    return matcher.ratio() if matcher.quick_ratio() >= 0.5 else 0
