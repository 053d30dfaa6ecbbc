"""Kills each part of an installation while the estate is sent, and then checks what it holds.

python -m benchmarks.faults --kills 50 [--embedded]
"""

import argparse
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.faults.cluster import Cluster
from benchmarks.faults.storm import storm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50, help="With 0, the workers only race.")
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--embedded", action="store_true", help="One server, on SQLite.")
    options = parser.parse_args()
    if options.kills < 0 or options.tables < options.kills + 21:
        parser.error("--kills is 0 or more, and --tables is over 20 more than that.")
    with TemporaryDirectory() as home, Cluster(Path(home), embedded=options.embedded) as cluster:
        outcome = storm(cluster, options.tables, options.kills, options.seed)
        print(f"Events: {outcome.events:,}; requests sent again: {outcome.repeated}")
        if not options.embedded:
            print(f"Deadlocks: {cluster.postgres.log.count('deadlock detected')}")
    if times := outcome.recovery_seconds:
        kills = ", ".join(f"{part} {count}" for part, count in sorted(outcome.kills.items()))
        print(f"Kills: {kills}; {outcome.while_recording} while events were being recorded")
        print(f"Recovery: median {median(times):.1f} s, longest {max(times):.1f} s")
    if outcome.faults:
        sys.exit("\n".join(outcome.faults))
    print("Every event is recorded once, and the graph equals the estate's.")


if __name__ == "__main__":
    main()
