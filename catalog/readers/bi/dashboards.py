"""A dashboard as a data source: a column for each field that its charts show."""

from collections import Counter, defaultdict
from dataclasses import replace

from catalog.readers.bi.model import Dashboard, DataSource, Field, Influence, Sibling, Table

#: What makes the fields of two charts one column: name, formula or uses, and origin.
Key = tuple[str, object, tuple[str, ...]]


def _origin(field: Field) -> tuple[str, ...]:
    """Tells two fields of one name apart."""
    relations = (x for use in field.uses for x in use.relations)
    places = (
        x.name if isinstance(x, Sibling) else x.parts
        for x in relations
        if isinstance(x, Sibling | Table)
    )
    return tuple(dict.fromkeys(place[-1] for place in places))


def _said(influence: Influence, where: str) -> Influence:
    return replace(
        influence, written=f"{where}: {influence.written}" if influence.written else where
    )


def as_data_source(dashboard: Dashboard) -> tuple[DataSource, dict[str, tuple[str, ...]]]:
    """With the charts of each column."""
    shown: dict[Key, Field] = {}
    charts: dict[Key, dict[str, None]] = defaultdict(dict)
    for chart in dashboard.charts:
        for field in chart.fields:
            key: Key = field.name.lower(), field.formula or frozenset(field.uses), _origin(field)
            earlier = shown.setdefault(key, field)
            shown[key] = replace(earlier, uses=tuple(dict.fromkeys(earlier.uses + field.uses)))
            charts[key][chart.name] = None
    counts, taken = Counter(x.name.lower() for x in shown.values()), set[str]()
    for key, field in shown.items():
        name = field.name
        if counts[name.lower()] > 1:
            apart = next(iter(charts[key])) if field.formula else ", ".join(_origin(field))
            name = f"{name} ({apart})" if apart else name
        stem, number = name, 1
        while name.lower() in taken:
            number += 1
            name = f"{stem} {number}"
        taken.add(name.lower())
        shown[key] = replace(field, name=name)
    filters = [_said(x, "The whole dashboard") for x in dashboard.filters]
    filters += (
        _said(x, f"Chart {chart.name}") for chart in dashboard.charts for x in chart.filters
    )
    source = DataSource(
        dashboard.name,
        dashboard.file,
        tuple(shown.values()),
        tuple(x for chart in dashboard.charts for x in chart.relations),
        tuple(filters),
        description=dashboard.description,
        gaps=dashboard.gaps,
        line=dashboard.line,
    )
    return source, {field.name: tuple(charts[key]) for key, field in shown.items()}
