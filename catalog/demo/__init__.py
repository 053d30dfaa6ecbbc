"""An example retailer, loaded as its tools would report it: events, code and a query log."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import msgspec

from catalog.access import Access
from catalog.demo.access import add_analyst
from catalog.demo.computes import add_computes
from catalog.demo.custom_source import add_custom_source
from catalog.demo.events import LAKEHOUSE, nights_before, retailer_events
from catalog.demo.pipelines import add_pipelines
from catalog.demo.planning_repository import add_planning_repository
from catalog.demo.retailer import DATASETS
from catalog.ingest import inbox
from catalog.ingest.capture_check import CaptureOffError
from catalog.readers.query_log import LoggedQuery
from catalog.sources.query_log.record import LogRequest, record_log
from catalog.sources.sql.record import FilesRequest, record_files

ANALYSTS_QUERIES = {
    "store-reports": "SELECT store_name, net_sales FROM store_league WHERE net_sales > {day}000",
    "close-checks": "SELECT * FROM finance.ledger.open_differences WHERE day = '{date}'",
}


def load_demo(access: Access) -> None:
    """Loading it again adds only the nights that have passed since."""
    nights = nights_before(datetime.now(UTC))
    events = [msgspec.json.encode(event) for event in retailer_events(nights)]
    for refusal in inbox.record_now(events, access).values():
        if not isinstance(refusal, CaptureOffError):
            raise refusal
    add_computes(access)
    views = {f"{name}.sql": x.sql(name) for name, x in DATASETS.items() if x.kind == "VIEW"}
    defined_at = (nights[0] - timedelta(hours=1)).isoformat()
    files = FilesRequest(files=views, namespace=LAKEHOUSE, at=defined_at)
    record_files(files, access, "deploy")
    log = LogRequest(queries=list(_query_log(nights)), namespace=LAKEHOUSE)
    record_log(log, access)
    add_custom_source(access)
    add_pipelines(access)
    add_planning_repository(access)
    add_analyst(access)


def _query_log(nights: list[datetime]) -> Iterator[LoggedQuery]:
    for night in nights[-3:]:
        time = (night + timedelta(hours=5, minutes=40)).isoformat()
        for user, template in ANALYSTS_QUERIES.items():
            text = template.format(day=night.day, date=night.date())
            yield LoggedQuery(text, time, user, "retail", "reporting")
