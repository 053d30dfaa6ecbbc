"""Kills each part of an installation while it works, and then checks what it holds.

python -m benchmarks.faults --kills 50 [--embedded] [--imports]
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.faults.cluster import EMBEDDED_PARTS, PARTS, Cluster
from benchmarks.faults.imports import interrupt_imports
from benchmarks.faults.storm import storm


def during_events(home: Path, options: argparse.Namespace) -> None:
    with Cluster(home, embedded=options.embedded) as cluster:
        cluster.parts = options.victims or cluster.parts
        outcome = storm(cluster, options.tables, options.kills, options.seed)
        print(f"Events: {outcome.events:,}; requests sent again: {outcome.repeated}")
        if not options.embedded:
            print(f"Deadlocks: {cluster.postgres.log.count('deadlock detected')}")
    for part, times in sorted(outcome.recovery_seconds.items()):
        recovery = f"median {median(times):.1f} s, longest {max(times):.1f} s"
        print(f"{part}: {len(times)} kills; recovery {recovery}")
    print(f"Kills while events were being recorded: {outcome.while_recording}")
    if outcome.faults:
        sys.exit("\n".join(outcome.faults))
    if options.kills and not outcome.while_recording:
        sys.exit("No kill met an event that was being recorded. Give more kills or tables.")
    print("Every event is recorded once, and the graph equals the estate's.")


def during_imports(home: Path, options: argparse.Namespace) -> None:
    outcome = interrupt_imports(
        home, embedded=options.embedded, files=options.files, kills=options.kills, seed=options.seed
    )
    for (work, victim), kills in sorted(outcome.kills.items()):
        print(f"{work}, {victim}: {kills} kills")
    print(f"Kills while a transaction was writing: {outcome.while_writing}")
    if outcome.faults:
        sys.exit("\n".join(outcome.faults))
    print(f"In {outcome.comparisons} comparisons, the graph equals that of an undisturbed run.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50, help="With 0, the workers only race.")
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--embedded", action="store_true", help="One server, on SQLite.")
    parser.add_argument("--victims", nargs="+", help="Parts to kill in turn. By default, all.")
    parser.add_argument("--imports", action="store_true", help="Kill during imports, not events.")
    parser.add_argument("--files", type=int, default=90, help="Of SQL. It sizes every import.")
    parser.add_argument("--home", type=Path, help="A new folder, which keeps the logs.")
    options = parser.parse_args()
    if options.imports:
        if options.kills < 1 or options.files < 20:
            parser.error("With --imports, --kills is 1 or more, and --files is 20 or more.")
    elif options.kills < 0 or options.tables < options.kills + 21:
        parser.error("--kills is 0 or more, and --tables is over 20 more than that.")
    parts = EMBEDDED_PARTS if options.embedded else PARTS
    if options.victims and (options.imports or not set(options.victims) <= set(parts)):
        parser.error(f"--victims is not for --imports, and takes {', '.join(parts)}.")
    with ExitStack() as stack:
        home = options.home or Path(stack.enter_context(TemporaryDirectory()))
        (during_imports if options.imports else during_events)(home.resolve(), options)


if __name__ == "__main__":
    main()
