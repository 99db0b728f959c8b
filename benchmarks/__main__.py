"""Time hdda beside R and the Python peers: ``python -m benchmarks [AREA ...]``."""

import argparse
import importlib
import math
import os
import pkgutil
import sys
import traceback
from pathlib import Path

from benchmarks import jobs
from benchmarks.harness import Cost, Job, measure

HEADER = (
    "| Job | hdda, ms | MB | Fastest peer | ms | MB | Ratio | Target | Other peers, ms |\n"
    "|---|--:|--:|---|--:|--:|--:|--:|---|"
)


def figure(value: float) -> str:
    """Three digits at least, without an exponent."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value))) if value > 0.01 else 3}f}"


def row(job: Job, costs: dict[str, Cost]) -> tuple[float, str]:
    """The job's ratio to its fastest peer, and its line of the table."""
    own = costs["hdda"]
    peers = sorted((name for name in costs if name != "hdda"), key=lambda name: costs[name].seconds)
    cells = [job.name, figure(own.seconds * 1e3), f"{own.megabytes:,.1f}"]
    if not peers:
        return math.inf, f"| {' | '.join(cells)} | | | | | | |"
    best = costs[peers[0]]
    ratio = best.seconds / own.seconds
    target = "" if job.target is None else f"{job.target:g}×{'' if ratio >= job.target else ' missed'}"
    others = ", ".join(f"{name} {figure(costs[name].seconds * 1e3)}" for name in peers[1:])
    cells += [
        peers[0],
        figure(best.seconds * 1e3),
        "" if math.isnan(best.megabytes) else f"{best.megabytes:,.1f}",
        f"{ratio:,.1f}×",
        target,
        others,
    ]
    return ratio, f"| {' | '.join(cells)} |"


def main() -> None:
    areas = [module.name for module in pkgutil.iter_modules(jobs.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"some of {', '.join(areas)}; all by default")
    parser.add_argument("-k", default="", help="only jobs whose name holds this text")
    parser.add_argument(
        "--sweep", action="store_true", help="the jobs without a target, in place of those with"
    )
    parser.add_argument("--alone", action="store_true", help="time hdda without its peers")
    parser.add_argument(
        "-o", "--output", type=Path, default=os.devnull, help="also write each row to this file"
    )
    args = parser.parse_args()

    chosen = [
        job
        for area in args.areas or areas
        for job in importlib.import_module(f"benchmarks.jobs.{area}").JOBS
        if args.k in job.name and (job.target is None) == args.sweep
    ]
    rows, failed = [], []
    with args.output.open("w", encoding="utf-8") as output:

        def report(line: str) -> None:
            print(line, flush=True)
            print(line, file=output, flush=True)

        report(HEADER)
        for job in chosen:
            try:
                rows.append(row(job, measure(job, with_peers=not args.alone)))
            except Exception:  # one broken job must not cost the rest of a long run
                traceback.print_exc()
                failed.append(job.name)
            else:
                report(rows[-1][1])
    if args.sweep and not args.alone:
        print("\nThe ten lowest ratios:\n", HEADER, *(line for _, line in sorted(rows)[:10]), sep="\n")
    if failed:
        sys.exit(f"These jobs failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
