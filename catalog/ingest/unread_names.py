"""Stores the names in statements that were not understood, so that answers can tell of them."""

from collections.abc import Sequence

from catalog.ingest.scripts.reader import Reading
from catalog.models import bulk
from catalog.models.scripts import UnreadName
from catalog.readers.scripts.unread_names import reference_names, unread_beside, unread_names


def store_unread_names(readings: Sequence[Reading]) -> None:
    """Each process keeps those of its newest scripts, of which one import may bring several."""
    found = [(x.script, *(x.of_run or (x.options.process, x.touched))) for x in readings]
    named = [(bulk.to_json(process), x, touched) for x, process, touched in found if process]
    newest = {name: x.moment for name, x, _ in sorted(named, key=lambda x: x[1].moment)}
    if not newest:
        return
    rows = UnreadName.objects.filter(process__in=bulk.of(newest))
    stored = list(rows.values_list("pk", "process", "script", "script__moment"))
    for _, name, _, moment in stored:
        newest[name] = max(newest[name], moment)
    again = {x.script.pk for x in readings}
    old = [pk for pk, name, script, moment in stored if script in again or moment < newest[name]]
    bulk.delete(UnreadName, old)
    new = [
        (x.pk, name, touched.statement.line, word)
        for name, x, statements in named
        if x.moment == newest[name]
        for touched in statements
        for word in sorted(unread_names(touched))
    ]
    new += [
        (x.script.pk, name, line, word)
        for x in readings
        if x.options.found and x.options.found.is_bi
        for name in [bulk.to_json(x.options.process)]
        if x.script.moment == newest[name]
        for line, word in (
            *((0, word) for word in sorted(reference_names(x.touched))),
            *unread_beside(x.options.found, x.touched),
        )
    ]
    bulk.insert(UnreadName, "script_id process line word", new)
