"""What changed, and when.

A dataset's intervals give its state at any moment (`timelines`), and two states give changes
(`changes`), whatever the number of writers (`sweep`).
The moments at which it changed are grouped by the run behind them (`revisions`).
"""

from catalog.questions.history.answers import DatasetHistory, diff

__all__ = ["DatasetHistory", "diff"]
