"""Column lineage from SQL. The SQL is only ever parsed, never run."""

from catalog.readers.sql.dialects import DIALECTS, dialect_name
from catalog.readers.sql.fingerprint import fingerprint
from catalog.readers.sql.model import Limits, ScriptLineage
from catalog.readers.sql.script import analyze

__all__ = ["DIALECTS", "Limits", "ScriptLineage", "analyze", "dialect_name", "fingerprint"]
