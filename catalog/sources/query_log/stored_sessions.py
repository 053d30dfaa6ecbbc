"""Keeps the sessions of a log from one batch, or one import, to the next."""

from collections import defaultdict
from collections.abc import Mapping

import msgspec

from catalog.ingest.identity import fits_index
from catalog.models import bulk
from catalog.models.scripts import SessionState
from catalog.readers.scripts import sessions
from catalog.readers.scripts.sessions import Held, LogSession, Version


def load_sessions(is_named: Mapping[str, bool], start: int, end: int) -> dict[str, LogSession]:
    """By key, with all that they need for the rows between these moments."""
    latest: dict[str, dict[tuple[str, int], tuple[int, str]]] = defaultdict(dict)
    for named, idle in ((True, sessions.MAX_IDLE), (False, sessions.MAX_IDLE_OF_USER)):
        keys = bulk.of(key for key in is_named if is_named[key] == named)
        rows = SessionState.objects.filter(session__in=keys, moment__range=(start - idle, end))
        fields = rows.order_by("moment").values_list("session", "name", "moment", "held")
        for key, name, moment, held in fields.iterator():
            # Of the versions before the start, only the last matters.
            latest[key][name, max(moment, start - 1)] = moment, held
    decode = msgspec.json.Decoder(Held).decode
    return {
        key: LogSession(
            (Version(name, moment, decode(x)) for (name, _), (moment, x) in latest[key].items()),
            is_named=named,
        )
        for key, named in is_named.items()
    }


def store_sessions(changed: Mapping[str, LogSession]) -> None:
    rows = [
        SessionState(session=key, name=name, moment=moment, held=bulk.to_json(held))
        for key, session in changed.items()
        for (name, moment), held in session.changed.items()
        if fits_index(name)
    ]
    SessionState.objects.bulk_create(
        rows,
        update_conflicts=True,
        update_fields=["held"],
        unique_fields=["session", "moment", "name"],
    )
    for session in changed.values():
        session.changed.clear()
