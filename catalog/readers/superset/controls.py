"""What a chart's settings name: columns, metrics and filters, saved or its own."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from catalog.readers.repo.documents import listed, mapping
from catalog.readers.superset.assets import decoded, entries, text_of


class Role(Enum):
    SHOWN = auto()
    FILTER = auto()
    SORT = auto()
    #: A time column with no range of the chart's own, which a dashboard's range would filter.
    TIME = auto()


class Reference(NamedTuple):
    role: Role
    #: A saved column's or metric's name, or the label of `sql`.
    name: str
    sql: str = ""
    #: Whether a saved metric of this name goes before a column.
    is_metric: bool = False


COLUMNS = (
    *("x_axis", "y_axis", "groupby", "groupby_b", "groupbyRows", "groupbyColumns", "columns"),
    *("all_columns", "all_columns_x", "all_columns_y", "column", "series", "series_columns"),
    *("entity", "dimension", "source", "target", "source_category", "target_category"),
    *("line_column", "geojson", "geom_column", "js_columns", "mapbox_label", "point_radius"),
    *("start_time", "end_time", "tooltip_columns", "cross_filter_column"),
)
TREE_COLUMNS = ("id", "parent", "name")
METRICS = (
    *("metric", "metrics", "metrics_b", "metric_2", "secondary_metric", "percent_metrics"),
    *("x", "y", "size", "tooltip_metrics"),
)
SORTS = (
    *("timeseries_limit_metric", "timeseries_limit_metric_b", "series_limit_metric"),
    *("order_by_cols", "orderby"),
)
PLACES = {"latlong": ("lonCol", "latCol"), "delimited": ("lonlatCol",), "geohash": ("geohashCol",)}
NO_RANGE = {"", "no filter", ":"}
#: With no `x_axis`, these draw their time column.
OVER_TIME = re.compile(
    r"echarts_(?:timeseries\w*|area)|mixed_timeseries|big_number|line|area|bar|compare|dual_line"
    r"|horizon|cal_heatmap|rose|time_table|time_pivot|paired_ttest"
)
#: The types whose settings are all listed here.
KNOWN = re.compile(
    rf"{OVER_TIME.pattern}|deck_\w+|big_number_total|pop_kpi|table|ag-grid-table|handlebars|pie"
    r"|(?:pivot_table|bubble|heatmap|histogram|sankey|sunburst|treemap)(?:_v2)?|dist_bar|funnel"
    r"|(?:gauge|graph|tree|gantt)_chart|box_plot|bullet|chord|country_map|world_map|mapbox|para"
    r"|partition|radar|waterfall|word_cloud|filter_box"
)


def _in_use(params: Mapping[str, Any], type: str) -> dict[str, Any]:
    """A chart keeps the settings of its other mode, and an old one those of other types."""
    idle: tuple[str, ...] = ()
    mode = params.get("query_mode") or ("raw" if params.get("all_columns") else "aggregate")
    if type in {"big_number_total", "big_number"}:
        idle = tuple(x for x in (*COLUMNS, *METRICS) if x not in {"metric", "x_axis"})
    elif type in {"table", "ag-grid-table", "handlebars"} and mode == "raw":
        idle = ("groupby", *METRICS, "timeseries_limit_metric", "series_limit_metric")
    elif type in {"table", "ag-grid-table", "handlebars"}:
        idle = "all_columns", "order_by_cols"
    elif OVER_TIME.fullmatch(type):
        idle = "entity", "all_columns"
    if type in {"big_number_total", "table", "pie", "box_plot"}:
        idle += ("x_axis",)
    if params.get("point_radius") == "Auto":
        idle += ("point_radius",)
    return {key: value for key, value in params.items() if key not in idle}


def _references(values: object, role: Role, *, is_metric: bool = False) -> Iterator[Reference]:
    for value in listed(values):
        own = mapping(value)
        column = own.get("column")
        sql = text_of(own.get("sqlExpression")).strip()
        if sql and own.get("expressionType") != "SIMPLE":
            yield Reference(role, " ".join((text_of(own.get("label")) or sql).split()), sql)
        elif name := text_of(mapping(column).get("column_name") or own.get("column_name")):
            yield Reference(role, name)
        elif name := text_of(own.get("metric_name")):
            yield Reference(role, name, is_metric=True)
        elif isinstance(value, str) and value:
            yield Reference(role, value, is_metric=is_metric)


def filters_in(params: Mapping[str, Any]) -> Iterator[Reference]:
    for each in (
        x for key in ("adhoc_filters", "adhoc_filters_b") for x in entries(params.get(key))
    ):
        # An extra one was a dashboard's, when the chart was saved from there.
        if each.get("isExtra"):
            continue
        if each.get("expressionType") == "SQL":
            yield from _references(each, Role.FILTER)
            continue
        is_idle = each.get("operator") == "TEMPORAL_RANGE" and _is_open(each.get("comparator"))
        role, is_metric = Role.TIME if is_idle else Role.FILTER, each.get("clause") == "HAVING"
        yield from _references(each.get("subject"), role, is_metric=is_metric)
    for each in entries(params.get("filters")):
        is_idle = each.get("op") == "TEMPORAL_RANGE" and _is_open(each.get("val"))
        yield from _references(each.get("col"), Role.TIME if is_idle else Role.FILTER)
    for key in ("where", "having"):
        yield from _references({"sqlExpression": params.get(key)}, Role.FILTER)


def _is_open(time_range: object) -> bool:
    return text_of(time_range).strip().lower() in NO_RANGE


def _time_column(params: Mapping[str, Any], type: str) -> Iterator[Reference]:
    column = params.get("granularity_sqla") or params.get("granularity")
    if params.get("include_time") or (OVER_TIME.fullmatch(type) and not params.get("x_axis")):
        yield from _references(column, Role.SHOWN)
    keys = ("time_range",) if params.get("time_range") else ("since", "until")
    is_open = all(_is_open(params.get(key)) for key in keys)
    yield from _references(column, Role.TIME if is_open else Role.FILTER)


def _nested(params: Mapping[str, Any]) -> Iterator[Reference]:
    for key in ("spatial", "start_spatial", "end_spatial"):
        place = mapping(params.get(key))
        for part in PLACES.get(text_of(place.get("type")), ()):
            yield from _references(place.get(part), Role.SHOWN)
    radius = mapping(params.get("point_radius_fixed"))
    if radius.get("type") == "metric":
        yield from _references(radius.get("value"), Role.SHOWN, is_metric=True)
    yield from _references(params.get("tooltip_contents"), Role.SHOWN)
    for each in entries(params.get("filter_configs")):
        yield from _references(each.get("column"), Role.SHOWN)
        yield from _references(each.get("metric"), Role.SORT, is_metric=True)
    for side in ("rows", "columns"):
        if params.get(f"matrixify_mode_{side}") == "dimensions":
            split = mapping(params.get(f"matrixify_dimension_{side}"))
            yield from _references(split.get("dimension"), Role.SHOWN)
        elif params.get(f"matrixify_mode_{side}") == "metrics":
            yield from _references(params.get(f"matrixify_{side}"), Role.SHOWN, is_metric=True)


def _sorts(params: Mapping[str, Any]) -> Iterator[Reference]:
    for key in SORTS:
        for value in listed(params.get(key)):
            pair = decoded(value)
            first = pair[:1] if isinstance(pair, list) else value
            yield from _references(first, Role.SORT, is_metric=key != "order_by_cols")


def references_in(given: Mapping[str, Any], type: str) -> Iterator[Reference]:
    """`given` are a chart's `params`, or one query of its `query_context`."""
    params = _in_use(given, type)
    for key in (*COLUMNS, *(TREE_COLUMNS if type == "tree_chart" else ())):
        yield from _references(params.get(key), Role.SHOWN)
    for key in METRICS:
        yield from _references(params.get(key), Role.SHOWN, is_metric=True)
    yield from _nested(params)
    yield from _time_column(params, type)
    yield from filters_in(params)
    yield from _sorts(params)


def candidates_in(params: Mapping[str, Any]) -> Iterator[Reference]:
    """For a plugin's chart: whatever in its other settings could name a field."""
    known = {*COLUMNS, *METRICS, *SORTS, "adhoc_filters", "granularity_sqla", "viz_type"}
    for key, value in params.items():
        if key not in known:
            yield from _references(value, Role.SHOWN, is_metric="metric" in key.lower())


def has_layers(params: Mapping[str, Any]) -> bool:
    """Whether it draws the results of other charts, which it names only by their IDs."""
    layers = entries(params.get("annotation_layers"))
    kinds = (text_of(x.get("sourceType")) for x in layers if x.get("show", True))
    others = params.get("deck_slices") or params.get("selected_chart")
    return bool(others) or any(x not in {"", "NATIVE"} for x in kinds)
