"""Brings the catalog in line with a scan of a database, and writes only what differs.

Tables and columns come first (`describing`), then the SQL of views and routines, read against
them (`defining`), and last what is gone (`retiring`).
"""

from catalog.ingest.databases.outcome import ScanOutcome
from catalog.ingest.databases.scans import record_scan

__all__ = ["ScanOutcome", "record_scan"]
