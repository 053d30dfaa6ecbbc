"""The ways by which a filter gets from one table of a model to another."""

from catalog.readers.powerbi.model import Model, Relationship


def paths_from(model: Model, start: str) -> dict[str, tuple[Relationship, ...]]:
    """By lower-case table. Power BI allows only one active way between two tables."""
    found: dict[str, tuple[Relationship, ...]] = {start.lower(): ()}
    reached = [start.lower()]
    for table in reached:
        for link in model.relationships:
            one, many = link.one[0].lower(), link.many[0].lower()
            goes_back = link.filters_both_ways and many == table
            other = many if one == table else one if goes_back else table
            if link.is_active and other not in found and other in model.tables:
                found[other] = (*found[table], link)
                reached.append(other)
    return found


def path_between(model: Model, start: str, end: str) -> tuple[Relationship, ...]:
    return paths_from(model, start).get(end.lower(), ())
