"""What a scan of a database found."""

from catalog.api.routing import Call, Router, Scope
from catalog.ingest import databases
from catalog.readers.databases import Scan

router = Router("Databases")


@router.route("POST", "v1/database-scans", Scope.INGEST)
def record_scan(call: Call, body: Scan) -> databases.ScanOutcome:
    """Bring the catalog in line with what `headwater import database` found.

    The server never connects to the database. What has not changed is not recorded again.
    """
    return databases.record_scan(body, call.access)
