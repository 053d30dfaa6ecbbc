"""Derives what held when from the evidence.

Observations become steps (`steps`), steps are folded in event-time order into histories (`fold`),
and only what differs is written (`store`). New evidence replays just the datasets that it can
affect, from the moment that it can affect them (`derivation`), so the order of arrival never shows.
"""

from catalog.ingest.derive.derivation import Derivation, News

__all__ = ["Derivation", "News"]
