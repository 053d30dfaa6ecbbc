"""The retailer's datasets as they were on earlier nights."""

from datetime import datetime

import msgspec

from catalog.demo.retailer import DATASETS, EDITS, Dataset

SQL_PARTS = ("source", "where", "group_by", "select")


def datasets_on(night: datetime, first_loaded: datetime) -> dict[str, Dataset]:
    datasets = dict(DATASETS)
    for name, edits in EDITS.items():
        for edit in edits:
            if (first_loaded - night).days > edit.nights_ago:
                dataset = datasets[name]
                undone = {x: getattr(dataset, x).replace(edit.became, edit.was) for x in SQL_PARTS}
                datasets[name] = msgspec.structs.replace(dataset, **undone)
    return datasets
