"""What readers produce: frozen values that say nothing about storage.

Types that take `D` name datasets by `DatasetName` when read, and by row number when stored.
Stored facts are arrays, so a new field goes last and has a default.
"""

from enum import StrEnum


class FlowType(StrEnum):
    """How a source column bears on a target column or, for the last four, on its rows."""

    IDENTITY = "IDENTITY"
    TRANSFORMATION = "TRANSFORMATION"
    AGGREGATION = "AGGREGATION"
    CONDITIONAL = "CONDITIONAL"
    WINDOW = "WINDOW"
    FILTER = "FILTER"
    JOIN = "JOIN"
    GROUP_BY = "GROUP_BY"
    SORT = "SORT"


ROW_INFLUENCES = frozenset({FlowType.FILTER, FlowType.JOIN, FlowType.GROUP_BY, FlowType.SORT})
