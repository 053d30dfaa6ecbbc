"""An example retailer, loaded as its tools would report it."""

from datetime import UTC, datetime

import msgspec

from catalog.access import Access
from catalog.demo.events import retailer_events
from catalog.ingest import inbox


def load_demo(access: Access) -> None:
    """Loading it again adds only the nights that have passed since."""
    events = [msgspec.json.encode(event) for event in retailer_events(datetime.now(UTC))]
    for refusal in inbox.record_now(events, access).values():
        raise refusal
