"""The one place that decides what a caller may see and change."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Self

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.crypto import salted_hmac

from catalog.facts import BadInputError, DatasetName, ProcessType
from catalog.models import (
    Catalog,
    Dataset,
    Grant,
    InboxEvent,
    Namesake,
    Process,
    Query,
    QueryUse,
    Run,
    Schema,
    Source,
    Token,
    Workspace,
    bulk,
    renames,
)
from catalog.models.alias_rules import Counterparts
from catalog.models.imports import ImportRecord
from catalog.models.removals import RemovedProcess
from catalog.readers import names

Level = Grant.Level


class ForbiddenError(Exception):
    """The caller lacks a privilege. The message names only what the caller named."""


Refusal = BadInputError | ForbiddenError


class Granted:
    """The sources, catalogs, schemas and datasets that some grants cover, by inheritance too."""

    def __init__(self, grants: list[bulk.Row]) -> None:
        self.by_level: dict[str, set[int]] = defaultdict(set)
        for _, level, target, _ in grants:
            self.by_level[level].add(target)
        self._dated = [(target, at) for _, level, target, at in grants if level == Level.DATASET]
        self.is_empty = not grants

    @cached_property
    def _counterparts(self) -> Counterparts:
        return Counterparts()

    @cached_property
    def sources(self) -> set[int]:
        return self._counterparts.sources(self.by_level[Level.SOURCE])

    @cached_property
    def catalogs(self) -> set[int]:
        inherited = Catalog.objects.filter(source__in=self.sources).values_list("pk", flat=True)
        return self._counterparts.catalogs(self.by_level[Level.CATALOG]).union(inherited)

    @cached_property
    def schemas(self) -> set[int]:
        granted = self._counterparts.schemas(self.by_level[Level.SCHEMA])
        if not self.catalogs:
            return granted
        inherited = Schema.objects.filter(catalog__in=bulk.among(self.catalogs))
        return granted.union(inherited.values_list("pk", flat=True))

    @cached_property
    def single_datasets(self) -> set[int]:
        if not self.by_level[Level.DATASET]:
            return set()
        rows = Dataset.objects.filter(pk__in=bulk.among(self.by_level[Level.DATASET]))
        # A grant on a file or a placeholder does not extend to the dataset that it is part of.
        rows = rows.exclude(role=Dataset.Role.PART)
        standing = {pk: merged or pk for pk, merged in rows.values_list("pk", "merged_into")}
        granted = [(standing[pk], at) for pk, at in self._dated if pk in standing]
        return renames.with_new_names(granted)

    @property
    def datasets(self) -> Q:
        inside, singles = Q(schema__in=bulk.among(self.schemas)), self.single_datasets
        return inside | Q(pk__in=bulk.among(singles)) if singles else inside

    def among(self, datasets: Collection[int]) -> set[int]:
        sql = "SELECT id, schema_id FROM catalog_dataset WHERE id IN {ids}"
        rows = bulk.fetch(sql, ids=bulk.numbers(datasets)) if datasets and not self.is_empty else []
        return {pk for pk, schema in rows if schema in self.schemas or pk in self.single_datasets}


class Access:
    """A user, perhaps through a token. With no user, a local command, which may do anything."""

    def __init__(
        self, user: User | None = None, token: Token | None = None, *, only_reads: bool = False
    ) -> None:
        """`only_reads` is for one request that changes nothing. Visibility is then cached."""
        self.user, self.token, self._only_reads = user, token, only_reads
        self._visibility: dict[type, dict[int, bool]] = {Dataset: {}, Process: {}}

    @classmethod
    def of(cls, user: int | None, token: int | None) -> Self:
        """The access of a stored sender, given the row numbers of its user and token."""
        return cls(
            User.objects.get(pk=user) if user else None,
            Token.objects.get(pk=token) if token else None,
        )

    @property
    def sender(self) -> tuple[int | None, int | None]:
        return self.user.pk if self.user else None, self.token.pk if self.token else None

    @cached_property
    def _grants(self) -> list[bulk.Row]:
        assert self.user is not None
        return bulk.fetch(
            "SELECT privilege, level, object_id, created FROM catalog_grant WHERE user_id = {user} "
            "OR group_id IN (SELECT group_id FROM auth_user_groups WHERE user_id = {user})",
            user=self.user.pk,
        )

    @property
    def privileges(self) -> list[bulk.Row] | None:
        """It changes whenever the user's grants do. An administrator has None."""
        return None if self.is_admin else sorted(self._grants)

    @cached_property
    def is_admin(self) -> bool:
        if self.user is None or self.user.is_superuser:
            return True
        return Grant.Privilege.SUPER in {grant[0] for grant in self._grants}

    @cached_property
    def _seen(self) -> Granted:
        return Granted(self._grants)

    @cached_property
    def _modified(self) -> Granted:
        modify = Grant.Privilege.MODIFY
        return Granted([grant for grant in self._grants if grant[0] == modify])

    def forget_places(self) -> None:
        """Call it after recording, which may have made a schema that the grants reach."""
        for cached in ("_seen", "_modified", "_processes"):
            vars(self).pop(cached, None)

    def require_admin(self) -> None:
        if not self.is_admin:
            raise ForbiddenError("This needs SUPER, which administrators have.")
        self.require_unlimited()

    def has_scope(self, needed: Token.Scope) -> bool:
        return self.token is None or self.token.scope in (Token.Scope.ALL, needed)

    def require_scope(self, needed: Token.Scope) -> None:
        if self.token and not self.has_scope(needed):
            raise ForbiddenError(f"This token is limited to the scope `{self.token.scope}`.")

    def require_unlimited(self) -> None:
        if self.token and self.token.sources:
            raise ForbiddenError("This token is limited to some sources. Use one that is not.")

    def datasets(self) -> QuerySet[Dataset]:
        standing = Dataset.objects.filter(merged_into=None)
        return standing if self.is_admin else standing.filter(self._seen.datasets)

    def _visible(
        self, model: type, ids: Collection[int], ask: Callable[[set[int]], Collection[int]]
    ) -> set[int]:
        if self.is_admin:
            return set(ids)
        visibility = self._visibility[model] if self._only_reads else {}
        if unknown := {pk for pk in ids if pk not in visibility}:
            visibility |= dict.fromkeys(unknown, False) | dict.fromkeys(ask(unknown), True)
        return {pk for pk in ids if visibility[pk]}

    def visible_datasets(self, datasets: Collection[int]) -> set[int]:
        return self._visible(Dataset, datasets, lambda ids: self._seen.among(ids))

    def sees_all(self, datasets: Collection[int]) -> bool:
        """Needed to show SQL, expressions and errors, which may name any dataset of a process."""
        return self.is_admin or self.visible_datasets(datasets) == set(datasets)

    def schemas(self) -> QuerySet[Schema]:
        """A container is visible if anything in it is."""
        if self.is_admin:
            return Schema.objects.all()
        singles = Dataset.objects.filter(pk__in=bulk.among(self._seen.single_datasets))
        granted = Q(pk__in=bulk.among(self._seen.schemas))
        return Schema.objects.filter(granted | Q(pk__in=singles.values("schema")))

    def catalogs(self) -> QuerySet[Catalog]:
        if self.is_admin:
            return Catalog.objects.all()
        granted = Q(pk__in=bulk.among(self._seen.catalogs))
        return Catalog.objects.filter(granted | Q(pk__in=self.schemas().values("catalog")))

    def sources(self) -> QuerySet[Source]:
        if self.is_admin:
            return Source.objects.all()
        granted = Q(pk__in=self._seen.sources)
        return Source.objects.filter(granted | Q(pk__in=self.catalogs().values("source")))

    def workspaces(self) -> QuerySet[Workspace]:
        if self.is_admin:
            return Workspace.objects.all()
        return Workspace.objects.filter(pk__in=self._seen.by_level[Level.WORKSPACE])

    def processes(self) -> QuerySet[Process]:
        return (Process.objects if self.is_admin else self._processes).filter(removed=None)

    @cached_property
    def _processes(self) -> QuerySet[Process]:
        hidden_namesakes = Namesake.objects.exclude(self._names_visible)
        is_safe = Q(~Exists(hidden_namesakes.filter(process=OuterRef("pk"))))
        # A task's name often starts with its job's.
        is_safe &= Q(parent=None) | Q(~Exists(hidden_namesakes.filter(process=OuterRef("parent"))))
        # A view's definition is visible with the view, whatever its workspace.
        is_definition = Q(type=ProcessType.DEFINITION)
        is_granted = Q(workspace__in=self._seen.by_level[Level.WORKSPACE])
        has_view = Exists(Namesake.objects.filter(process=OuterRef("pk")))
        reached = (is_granted & ~is_definition) | (is_definition & has_view)
        return Process.objects.filter(reached & is_safe)

    @property
    def _names_visible(self) -> Exists:
        """A condition that a row's `dataset`, which may be a merged identifier, is visible."""
        standing = Coalesce(OuterRef("dataset__merged_into"), OuterRef("dataset"))
        return Exists(self.datasets().filter(pk=standing))

    def visible_processes(self, processes: Collection[int]) -> set[int]:
        return self._visible(Process, processes, self._processes_among)

    def _processes_among(self, ids: set[int]) -> set[int]:
        """The rule of `_processes`, whose query takes longer to build than this takes to run."""
        rows = bulk.fetch(
            "SELECT p.id, p.workspace_id, p.type, k.process_id, coalesce(d.merged_into_id, d.id) "
            "FROM {ids} n CROSS JOIN catalog_process p "
            "LEFT JOIN catalog_namesake k ON k.process_id IN (p.id, p.parent_id) "
            "LEFT JOIN catalog_dataset d ON d.id = k.dataset_id WHERE p.id = n.value",
            ids=bulk.numbers(ids),
        )
        visible = self.visible_datasets({row[4] for row in rows if row[4]})
        granted, reached, unsafe = self._seen.by_level[Level.WORKSPACE], set(), set()
        for pk, workspace, kind, named, dataset in rows:
            if named == pk if kind == ProcessType.DEFINITION else workspace in granted:
                reached.add(pk)
            if named and dataset not in visible:
                unsafe.add(pk)
        return reached - unsafe

    def runs(self) -> QuerySet[Run]:
        if self.is_admin:
            return Run.objects.exclude(process__in=RemovedProcess.objects.values("process"))
        return Run.objects.filter(Exists(self.processes().filter(pk=OuterRef("process"))))

    def events(self) -> QuerySet[InboxEvent]:
        everything = InboxEvent.objects.all()
        return everything if self.is_admin else everything.filter(sender=self.user)

    def imports(self) -> QuerySet[ImportRecord]:
        """A summary quotes files, which may name anything, so it is for whoever imported them."""
        everything = ImportRecord.objects.all()
        return everything if self.is_admin else everything.filter(owner=self.user)

    def queries(self) -> QuerySet[Query]:
        """A query is visible to its sender, and to users who may see all the datasets it names."""
        if self.is_admin:
            return Query.objects.all()
        uses = QueryUse.objects.filter(query=OuterRef("pk"))
        hidden = uses.exclude(self._names_visible)
        is_seen = Exists(self.processes().filter(pk=OuterRef("process")))
        is_open = Q(has_gaps=False) & (is_seen | Q(process=None)) & Exists(uses) & ~Exists(hidden)
        return Query.objects.filter(Q(script__sender=self.user) | is_open)

    def masked_id(self, dataset: int) -> str:
        """An ID for a hidden dataset. It is stable for one user, and differs between users."""
        message = f"{self.user and self.user.pk}:{dataset}"
        return salted_hmac("masked dataset", message, algorithm="sha256").hexdigest()[:20]

    @property
    def may_modify_everything(self) -> bool:
        return self.is_admin and not (self.token and self.token.sources)

    def require_some_modify(self) -> None:
        if not self.is_admin and self._modified.is_empty:
            raise ForbiddenError("Recording lineage needs MODIFY on the outputs.")

    def may_modify_workspace(self, workspace: int) -> bool:
        return self.is_admin or workspace in self._modified.by_level[Level.WORKSPACE]

    def modifiable(self, datasets: Collection[int]) -> set[int]:
        allowed = set(datasets) if self.is_admin else self._modified.among(datasets)
        if self.token and self.token.sources:
            rows = Dataset.objects.filter(
                Q(pk__in=bulk.among(allowed)) | Q(merged_into__in=bulk.among(allowed)),
                source__name__in=self.token.sources,
            )
            return {merged or pk for pk, merged in rows.values_list("pk", "merged_into")}
        return allowed

    def may_create(self, name: DatasetName) -> bool:
        if self.token and self.token.sources and name.namespace not in self.token.sources:
            return False
        return self.is_admin or self._covers(self._modified, name)

    def has_own_grant(self, dataset: int) -> bool:
        """Whether a grant on the dataset itself covers it, wherever it is listed."""
        return not self.is_admin and dataset in self._seen.single_datasets

    def may_add_input(self, name: DatasetName) -> bool:
        """Whether reading a dataset that is not known yet may add it to the catalog."""
        return self.is_admin or self._covers(self._seen, name)

    @staticmethod
    def _covers(granted: Granted, name: DatasetName) -> bool:
        place = names.place(name, names.default_kind(name))
        catalog = Catalog.objects.filter(
            source__name=name.namespace,
            key=names.identity_key(DatasetName(name.namespace, place.catalog)),
        )
        schema = Schema.objects.filter(
            catalog__in=catalog, key=names.identity_key(DatasetName(name.namespace, place.schema))
        )
        source = Source.objects.filter(name=name.namespace)
        return (
            source.filter(pk__in=granted.sources).exists()
            or catalog.filter(pk__in=bulk.among(granted.catalogs)).exists()
            or schema.filter(pk__in=bulk.among(granted.schemas)).exists()
        )

    def may_modify_container(self, container: Source | Catalog | Schema) -> bool:
        """Whether the caller may modify everything in the container, now and in future."""
        catalog = container.catalog if isinstance(container, Schema) else container
        source = catalog.source if isinstance(catalog, Catalog) else catalog
        if self.token and self.token.sources and source.name not in self.token.sources:
            return False
        if self.is_admin:
            return True
        granted = self._modified
        by_kind = {Source: granted.sources, Catalog: granted.catalogs, Schema: granted.schemas}
        return container.pk in by_kind[type(container)]

    def may_modify_source(self, namespace: str) -> bool:
        """Like `may_modify_container`, for a source that may not exist yet."""
        known = Source.objects.filter(name=namespace).first()
        return self.may_modify_container(known or Source(name=namespace))
