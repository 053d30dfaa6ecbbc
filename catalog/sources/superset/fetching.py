"""Makes the documents of an export from what a server's API gives."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from catalog.commands.client import Progress
from catalog.facts import BadInputError, Gap
from catalog.readers.repo.documents import listed, mapping
from catalog.readers.superset.assets import TITLE_KEYS, Kind, decoded, entries, text_of
from catalog.readers.superset.controls import KNOWN
from catalog.readers.superset.dashboards import FILTER_KEYS
from catalog.sources.superset.api import Api, NotGivenError
from catalog.summary.causes import NOT_FETCHED

LISTED = (Kind.DATASET, Kind.CHART, Kind.DASHBOARD)
DATASET_KEYS = ("catalog", "schema", "sql", "template_params", "columns", "metrics", "description")
CHART_KEYS = ("slice_name", "viz_type", "params", "description")
ALL_DATA = ("all_datasource_access", "all_database_access")
Row = Mapping[str, Any]


def path_of(kind: Kind, number: object) -> str:
    return f"{kind}s/{number}"


class Fetched:
    def __init__(self, api: Api, progress: Progress) -> None:
        self._api, self._progress = api, progress
        #: By `path_of`.
        self.documents: dict[str, dict[str, Any]] = {}
        #: What was not given, each with its path or the folder of its kind.
        self.gaps: list[tuple[str, Gap]] = []
        #: The paths of what is there, but was not read.
        self.unread = set[str]()
        #: The kinds of which all is listed, so that any other has gone.
        self.whole = set(LISTED)
        #: Why a database's address is not known, by the paths of its datasets.
        self.unaddressed: dict[str, str] = {}
        self._cut = set[Kind]()
        self._refusals: dict[str, str] = {}
        self._rows = {kind: self._listing(kind) for kind in LISTED}
        if self._cut == set(LISTED) and not any(self._rows.values()):
            raise BadInputError(f"{api.host} lists nothing. {self.gaps[0][1].message}")
        self._fetch()

    def _gap(self, path: str, message: str) -> None:
        self.gaps.append((path, Gap(NOT_FETCHED, message)))

    def _listing(self, kind: Kind) -> dict[int, dict[str, Any]]:
        self._progress(f"Listing {kind}s", 0)
        rows, fault = self._api.listing(kind, TITLE_KEYS[kind])
        if fault:
            self.whole.clear()
            self._cut.add(kind)
            self._gap(
                f"{kind}s", f"The list of {kind}s is not whole, so nothing is retired. {fault}"
            )
        return rows

    def _fetch(self) -> None:
        makers = {Kind.DATASET: self._dataset, Kind.CHART: self._chart}
        todo = [(kind, x, row) for kind in LISTED for x, row in sorted(self._rows[kind].items())]
        for done, (kind, number, row) in enumerate(todo):
            self._progress(f"Fetching {kind}s", done / len(todo))
            path, title = path_of(kind, number), text_of(row.get(TITLE_KEYS[kind]))
            try:
                own = makers.get(kind, self._dashboard)(number, row)
            except NotGivenError as error:
                self.unread.add(path)
                self._gap(path, f"The {kind} {title} is not read, and stays as it was. {error}")
            else:
                names = {TITLE_KEYS[kind]: title, "uuid": self._uuid(kind, number), "id": number}
                self.documents[path] = own | names
        self._check_sight()

    def _uuid(self, kind: Kind, number: object) -> str:
        """An older server gives none."""
        row = self._rows[kind].get(number, {}) if isinstance(number, int) else {}
        return text_of(row.get("uuid")) or f"ID {number}"

    def _detail(self, path: str, key: str) -> dict[str, Any]:
        found = mapping(self._api.get(path).get("result"))
        if key not in found:
            raise NotGivenError(f"The answer has no {key}.")
        return found

    def _dataset(self, number: int, _: Row) -> dict[str, Any]:
        found = self._detail(f"dataset/{number}", "columns")
        database = self._database(mapping(found.get("database")))
        if database in self._refusals:
            self.unaddressed[path_of(Kind.DATASET, number)] = self._refusals[database]
        own = {key: found.get(key) for key in DATASET_KEYS}
        for key in ("columns", "metrics"):
            # In a fixed order, so that an unchanged dataset is not recorded again.
            own[key] = sorted(entries(own[key]), key=lambda x: text_of(x.get("id")).zfill(20))
        return own | {"database_uuid": database}

    def _database(self, row: Row) -> str:
        """Its path, which serves as its UUID."""
        number, name = text_of(row.get("id")), text_of(row.get("database_name"))
        path = path_of(Kind.DATABASE, number)
        if path not in self.documents:
            try:
                uri = self._uri(number)
            except NotGivenError as error:
                uri = f"{text_of(row.get('backend'))}://"
                self._refusals[path] = f"The address of the database {name} is not known. {error}"
            self.documents[path] = {"database_name": name, "sqlalchemy_uri": uri, "uuid": path}
        return path

    def _uri(self, number: str) -> str:
        try:
            found = self._detail(f"database/{number}/connection", "sqlalchemy_uri")
        except NotGivenError as error:
            if error.status != 404:
                raise
            # Before Superset 2.1, the database's own route gave it.
            found = self._detail(f"database/{number}", "sqlalchemy_uri")
        return text_of(found["sqlalchemy_uri"])

    def _chart(self, number: int, row: Row) -> dict[str, Any]:
        if "params" not in row or not KNOWN.fullmatch(text_of(row.get("viz_type"))):
            row = {**row, **self._detail(f"chart/{number}", "params")}
        own = {key: row.get(key) for key in (*CHART_KEYS, "query_context")}
        # Or else it is made straight from a query of SQL Lab's.
        if row.get("datasource_type", "table") == "table":
            own["dataset_uuid"] = self._uuid(Kind.DATASET, row.get("datasource_id"))
        return own

    def _dashboard(self, number: int, _: Row) -> dict[str, Any]:
        found = self._detail(f"dashboard/{number}", "position_json")
        members = self._api.get(f"dashboard/{number}/charts").get("result")
        if not isinstance(members, list):
            raise NotGivenError("The answer has no charts.")
        metadata = decoded(found.get("json_metadata"))
        for native in (x for key in FILTER_KEYS for x in listed(mapping(metadata).get(key))):
            for target in listed(mapping(native).get("targets")):
                if isinstance(target, dict) and "datasetId" in target:
                    target["datasetUuid"] = self._uuid(Kind.DATASET, target["datasetId"])
        position = dict(self._position(mapping(decoded(found["position_json"])), entries(members)))
        return {"position": position, "metadata": metadata, "description": found.get("description")}

    def _position(self, nodes: Row, members: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
        """A dashboard shows just its own charts, even those that its layout has no place for."""
        titles = {
            x.get("id") or mapping(x.get("form_data")).get("slice_id"): x.get("slice_name")
            for x in members
        }
        placed = set()
        for key, node in nodes.items():
            meta = mapping(mapping(node).get("meta"))
            if mapping(node).get("type") != "CHART":
                yield key, node
            elif isinstance(number := meta.get("chartId"), int) and number in titles:
                placed.add(number)
                yield key, node | {"meta": meta | {"uuid": self._uuid(Kind.CHART, number)}}
        for number in sorted(titles.keys() - placed, key=str):
            uuid = self._uuid(Kind.CHART, number)
            meta = {"chartId": number, "sliceName": titles[number], "uuid": uuid}
            yield f"CHART-{number}", {"type": "CHART", "meta": meta}

    def on_unread_dashboards(self) -> set[str]:
        """The charts that only seem to be on no dashboard."""
        is_cut = Kind.DASHBOARD in self._cut
        return {
            path_of(Kind.CHART, number)
            for number, row in self._rows[Kind.CHART].items()
            for path in (
                path_of(Kind.DASHBOARD, x.get("id")) for x in entries(row.get("dashboards"))
            )
            if path in self.unread or (is_cut and path not in self.documents)
        }

    def _check_sight(self) -> None:
        """Superset's lists leave out what the login may not see, and do not say so."""
        roles = None
        # Before Superset 5, this route takes no token.
        with suppress(NotGivenError):
            answer = self._api.get("me/roles/", renews=False)
            roles = mapping(answer.get("result")).get("roles")
        if isinstance(roles, dict):
            rights = {text_of(z) for x in roles.values() for y in listed(x) for z in listed(y)}
            is_admin = "Admin" in roles
            sees_data = is_admin or not rights.isdisjoint(ALL_DATA)
        else:
            # As a rule, only an administrator may read a database's connection.
            has_database = any(x.startswith(Kind.DATABASE) for x in self.documents)
            is_admin = sees_data = has_database and not self._refusals
        if not is_admin:
            hidden = (Kind.DASHBOARD,) if sees_data else LISTED
            self.whole.difference_update(hidden)
            what = "draft dashboards, so no dashboard" if sees_data else "everything, so nothing"
            self._gap(
                "dashboards" if sees_data else "", f"The login may not see {what} is retired."
            )
