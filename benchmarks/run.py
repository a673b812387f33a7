"""Run the benchmarks beside the peers, write the ratios as CSV and print them as Markdown."""

import argparse
import csv
import importlib
import os
import platform
import sys
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from harness import HERE, BenchmarkError, Race, Row, Scale

from lowrank_audit.base.files import replacing


def all_cases() -> list[Race | Scale]:
    modules = sorted(HERE.glob("*_cases.py"))
    return [case for path in modules for case in importlib.import_module(path.stem).CASES]


def hardware() -> str:
    processor = platform.processor()
    cpuinfo = Path("/proc/cpuinfo")
    details = cpuinfo.read_text() if cpuinfo.exists() else ""
    if "model name" in details:
        processor = details.split("model name")[1].splitlines()[0].strip(" \t:")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba"))
    return (
        f"{processor or platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB; "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}"
    )


def markdown(rows: list[Row]) -> str:
    head = ["work", "measure", "beside", "ours", "theirs", "ratio (range)", "agree", "target", ""]
    lines = [head, ["---"] * len(head)]
    for row in rows:
        spread = f" ({row.ratio_low:.3g} to {row.ratio_high:.3g})" if row.repeats > 1 else ""
        amounts = [f"{amount:.3g} {row.unit}" for amount in (row.ours, row.theirs)]
        outcome = ["yes" if row.agree else "no", row.target, row.verdict]
        lines.append(
            [row.work, row.measure, row.beside, *amounts, f"{row.ratio:.3g}×{spread}", *outcome]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def save(rows: list[Row], path: Path) -> None:
    """Replace the rows of the cases just run, and keep the others."""
    records = [asdict(row) | {"hardware": hardware()} for row in rows]
    fields = list(records[0])
    cases = {row.case for row in rows}
    if path.exists():
        earlier = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
        if earlier.fieldnames == fields:
            records = [record for record in earlier if record["case"] not in cases] + records
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, fields, lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)


def main() -> int:
    cases = all_cases()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", action="append", choices=[case.name for case in cases], help="may be repeated"
    )
    parser.add_argument("--repeats", type=int, default=5, help="timed rounds (default: 5)")
    parser.add_argument("--out", type=Path, default=HERE.parent / "results" / "benchmarks.csv")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")
    rows: list[Row] = []
    failed = False
    for case in cases:
        if options.only and case.name not in options.only:
            continue
        print(f"{case.name}: {case.work}", file=sys.stderr)
        try:
            measured = case.measure(options.repeats)
        except BenchmarkError as error:
            print(f"{case.name}: {error}", file=sys.stderr)
            failed = True
            continue
        save(measured, options.out)
        rows += measured
    print(f"{markdown(rows)}\n\n{hardware()}")
    # A missed target is a result. A wrong answer is a failure.
    return 1 if failed or any(not row.agree for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
