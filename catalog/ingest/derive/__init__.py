"""Derives lineage, with the intervals in which it held, from the evidence.

Observations become steps (`steps`), steps are folded in event-time order into histories (`fold`),
and only differences are written (`store`). New evidence replays just the datasets that it can
affect, from the moment that it can affect them (`derivation`), so the order of arrival does not
matter. `repeats`, `horizons`, `long_runs` and `long_executions` keep a replay short when the
history is long. `folded` and `parts` give the steps of folded jobs and of files recorded in turns.
"""

from catalog.ingest.derive.derivation import Derivation, News

__all__ = ["Derivation", "News"]
