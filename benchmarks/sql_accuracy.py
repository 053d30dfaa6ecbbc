"""Scores `headwater analyze` on SQL with known answers, and fails below the thresholds.

    python benchmarks/sql_accuracy.py SHARED_DIR [--misses]

SHARED_DIR holds tools/score_sql.py and the cases in data/sql.
"""

import argparse
import json
import runpy
import sys
from pathlib import Path

# The least shares of cases that must be wholly right: for tables, and for columns.
THRESHOLDS = {
    "peer-cases": (0.99, 0.99),
    "reported-faults": (1.0, 1.0),
    "wide-and-deep": (1.0, 1.0),
    "tpcds": (1.0, None),
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Score the SQL reader on cases with known answers."
    )
    parser.add_argument("shared", type=Path, metavar="SHARED_DIR")
    parser.add_argument("--command", default=str(Path(sys.executable).with_name("headwater")))
    parser.add_argument("--misses", action="store_true", help="list the cases that differ")
    args = parser.parse_args()
    scorer_path = args.shared / "tools" / "score_sql.py"
    if not scorer_path.is_file():
        parser.error(f"{scorer_path} does not exist.")
    scorer = runpy.run_path(str(scorer_path))
    failed = False
    for name, (least_tables, least_columns) in THRESHOLDS.items():
        text = (args.shared / "data" / "sql" / f"{name}.jsonl").read_text(encoding="utf-8")
        cases = [json.loads(line) for line in text.splitlines()]
        tables, columns, misses = scorer["score"](cases, scorer["analyze"](cases, args.command))
        is_short = tables < least_tables or (least_columns is not None and columns < least_columns)
        scored = sum(case["columns"] is not None for case in cases)
        for_columns = f", columns {columns:.1%} of {scored}" if least_columns is not None else ""
        verdict = "  BELOW THE THRESHOLD" if is_short else ""
        print(f"{name}: tables {tables:.1%} of {len(cases)}{for_columns}{verdict}")
        for miss in misses if args.misses or is_short else ():
            print(f"  {miss}")
        failed |= is_short
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
