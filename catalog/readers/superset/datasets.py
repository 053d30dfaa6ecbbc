"""A dataset as a data source, and its fields as charts name them."""

from collections.abc import Mapping
from typing import Any

from catalog.facts import Gap
from catalog.readers.bi.model import DataSource, Field, Name, Relation, Use
from catalog.readers.repo.folder import Folder
from catalog.readers.superset.assets import Asset, text_of
from catalog.readers.superset.library import Library, named_entries
from catalog.readers.superset.queries import Queries


def _description(name: str, entry: Mapping[str, Any]) -> str | None:
    label = text_of(entry.get("verbose_name")).strip()
    said = f"Labelled {label}." if label and label != name else ""
    return f"{said} {text_of(entry.get('description'))}".strip() or None


class Dataset:
    def __init__(
        self, library: Library, asset: Asset, names: dict[Asset, Name], folder: Folder
    ) -> None:
        self._library, self.asset, self.name = library, asset, names[asset]
        self.queries = Queries(library, asset, names, folder)
        self.columns = named_entries(asset, "columns")
        self._metrics = named_entries(asset, "metrics")
        self._column_names = {x.lower(): x for x in self.columns}
        #: A metric may have the name of a column, as `amount` for `SUM(amount)`.
        self._metric_names = {
            x: f"{x} (metric)" if x.lower() in self._column_names else x for x in self._metrics
        }

    def column(self, name: str) -> str | None:
        """The name of its field. A dataset that lists no columns is taken to have any."""
        if name in self.columns or not (self.columns or name in self._metrics):
            return name
        return self._column_names.get(name.lower())

    def metric(self, name: str) -> str | None:
        return self._metric_names.get(name)

    def data_source(self) -> DataSource:
        asset, gaps = self.asset, self._gaps()
        rows = self.queries.rows(gaps)
        fields = [self._field("column", x, x, y, rows, gaps) for x, y in self.columns.items()]
        fields += (
            self._field("metric", x, self._metric_names[x], y, rows, gaps)
            for x, y in self._metrics.items()
        )
        return DataSource(
            self.name,
            asset.file,
            tuple(fields),
            (rows,) if rows else (),
            all_of=None if self.columns else rows,
            description=asset["description"] or None,
            gaps=tuple(gaps),
            line=asset.line("table_name"),
        )

    def _gaps(self) -> list[Gap]:
        asset, gaps = self.asset, self._library.doubts(self.asset)
        if database := self._library.database(asset):
            return gaps + self._library.doubts(database)
        message = (
            f"The database of {asset.title} is missing, so its address and dialect are not known."
        )
        return [*gaps, Gap("assumption", message, asset.line("database_uuid"))]

    def _field(
        self,
        kind: str,
        key: str,
        name: str,
        entry: Mapping[str, Any],
        rows: Relation | None,
        gaps: list[Gap],
    ) -> Field:
        formula = text_of(entry.get("expression")).strip()
        line, uses = self.asset.line(f"{kind}_name", key), tuple[Use, ...]()
        if rows and formula:
            subject = f"The {kind} {key} of {self.asset.title}"
            uses = self.queries.uses(formula, rows, subject, line, gaps)
        elif rows and kind == "column":
            uses = (Use(key, (rows,)),)
        type = text_of(entry.get("type")) or None
        return Field(name, uses, formula or None, type, _description(key, entry), line)
