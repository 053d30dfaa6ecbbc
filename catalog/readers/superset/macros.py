"""Superset's Jinja. What a viewer's filters and URL give is unknown, so conditions go both ways."""

import re
from collections.abc import Iterator
from typing import Any

from catalog.facts import Gap
from catalog.readers.bi.model import input_name
from catalog.readers.repo.documents import mapping
from catalog.readers.repo.folder import Folder
from catalog.readers.superset.assets import Asset, decoded, text_of
from catalog.readers.superset.library import Library, named_entries
from catalog.readers.templates import Syntax, TemplateError, includes_in, render
from catalog.readers.templates.unknown_values import Unknown
from catalog.readers.unknowns import OTHERWISE, unknown

MAX_METRIC_DEPTH = 10


class _Value(Unknown):
    """It is written as `text`, though no condition takes it to be that."""

    __slots__ = ("_text",)

    def __init__(self, name: str, text: str) -> None:
        super().__init__(name=name)
        self._text = text

    def __str__(self) -> str:
        return self._text


class _List(Unknown):
    """It may be empty, or have one item. That is plain text, so that `str.join` takes it."""

    __slots__ = ("_item",)

    def __init__(self, name: str, item: object = None) -> None:
        super().__init__(name=name)
        self._item = item or unknown(name)

    def __iter__(self) -> Iterator[Any]:
        yield self._item


def _where_in(values: object, *_: object, **__: object) -> str:
    items = values if isinstance(values, list | tuple | Unknown) else [values]
    return "({})".format(", ".join("'{}'".format(str(x).replace("'", "''")) for x in items) or "''")


def _filters_on(column: object, *_: object, **__: object) -> _List:
    name = str(column)
    return _List(name, {"col": name, "op": _Value(f"{name}.op", "="), "val": _List(name)})


def _time_filter(*_: object, strftime: object = None, **__: object) -> dict[str, _Value]:
    """Its bounds are whole literals, unless they are given a format."""
    quote = "" if strftime else "'"
    found = {x: _Value(x, f"{quote}{unknown(x)}{quote}") for x in ("from_expr", "to_expr")}
    return {**found, "time_range": _Value("time_range", unknown("time_range"))}


class Macros:
    """For one piece of a dataset's SQL."""

    def __init__(self, library: Library, dataset: Asset, folder: Folder, first_input: int) -> None:
        self._library, self._dataset = library, dataset
        self._variables = folder.settings(dataset.file).variables
        self._includes = includes_in(folder, dataset.file)
        self._first_input, self._depth = first_input, 0
        #: Those that `dataset()` names, as inputs from `first_input` on.
        self.inputs: list[Asset] = []
        self.gaps: list[Gap] = []

    def versions(self, text: str) -> list[str]:
        """The SQL for each way that its conditions can go. Raises `TemplateError`."""
        found = self._rendered(text)
        if found == [text]:
            return found
        # An export that is itself a template keeps Superset's own tags in raw blocks.
        return list(dict.fromkeys(y for x in found for y in self._rendered(x)))

    def _rendered(self, text: str) -> list[str]:
        if "{{" not in text and "{%" not in text and "{#" not in text:
            return [text]
        defaults = mapping(decoded(self._dataset.body.get("template_params"))) | {
            "dataset": self._other_dataset,
            "metric": self._metric,
            "url_param": self._url_param,
            "filter_values": self._filter_values,
            "get_filters": _filters_on,
            "get_time_filter": _time_filter,
            "cache_key_wrapper": lambda value: value,
            "current_user_id": lambda *_, **__: _Value("current_user_id", "0"),
            "current_user_roles": lambda *_, **__: _List("current_user_roles"),
        }
        found = render(
            text,
            self._variables,
            defaults=defaults,
            filters={"where_in": _where_in},
            syntaxes=Syntax.JINJA,
            includes=self._includes,
        )
        self.gaps += found.gaps
        return found.sql.split(OTHERWISE)

    def _url_param(self, param: object, default: object = None, *_: object, **__: object) -> object:
        name = str(param)
        if name in self._variables:
            return self._variables[name]
        return Unknown(name=name) if default is None else _Value(name, str(default))

    def _filter_values(self, column: object, *_: object, **__: object) -> object:
        given = self._variables.get(str(column))
        if given is None:
            return _List(str(column))
        return given if isinstance(given, list) else [x.strip() for x in str(given).split(",")]

    def _numbered(self, number: str) -> Asset | None:
        found, is_sure = self._library.numbered(number, self._dataset)
        if found and not is_sure:
            message = f"Dataset {number} is taken to be {found.title}, as a chart's settings say."
            self.gaps.append(Gap("assumption", message))
        return found

    def _other_dataset(self, dataset_id: object, *_: object, **__: object) -> str:
        number = re.sub(r"\W", "", str(dataset_id))
        found = self._numbered(number)
        if found is None:
            message = f"It reads dataset({number}), and no dataset is known to have that ID."
            self.gaps.append(Gap("missing_file", message))
            return f"(SELECT {unknown(f'dataset_{number}')}) AS dataset_{number}"
        if found not in self.inputs:
            self.inputs.append(found)
        return f"{input_name(self._first_input + self.inputs.index(found))} AS dataset_{number}"

    def _metric(self, metric_key: object, dataset_id: object = None) -> str:
        """Its expression, which is then read where it stands."""
        owner = self._dataset if dataset_id is None else self._numbered(str(dataset_id))
        metric = named_entries(owner, "metrics").get(str(metric_key)) if owner else None
        if metric is None:
            message = f"It uses the metric {metric_key}, which is not found."
            self.gaps.append(Gap("unknown_column" if owner else "missing_file", message))
            return "NULL"
        if self._depth >= MAX_METRIC_DEPTH:
            raise TemplateError(f"The metric {metric_key} depends on itself.")
        self._depth += 1
        try:
            first, *others = self.versions(text_of(metric.get("expression")))
        finally:
            self._depth -= 1
        return f"COALESCE({', '.join([first, *others])})" if others else first
