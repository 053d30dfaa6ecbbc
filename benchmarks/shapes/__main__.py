import argparse
from importlib import import_module

from benchmarks import shapes

PARTS = ("events", "history", "query_log", "folder", "tags", "preflight", "shares", "year")


def main() -> None:
    parser = argparse.ArgumentParser(description=shapes.__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parts = parser.parse_args().only
    print("| Shape | At N | At 10 N |\n|---|---|---|")
    for part in parts:
        for row in import_module(f"{shapes.__name__}.{part}").figures():
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
