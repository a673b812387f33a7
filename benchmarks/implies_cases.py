"""The slowest of the textbook steps, each put to `lowrank-audit implies` in a new process."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator

from harness import HERE, Row
from worker import cpu_seconds

TEXTBOOK = HERE.parent / "tests" / "unit" / "proofs" / "textbook"
COMMAND = [sys.executable, "-c", "from lowrank_audit.cli.main import main; main()", "implies"]
MOST_SECONDS = 1.0  # beyond start-up


def ask(step: str, given: str = "", large: str = "", constants: str = "") -> tuple[float, str]:
    """Return the CPU time and the answer, which is "yes", "no" or "refused"."""
    options = [f"--given={comparison}" for comparison in given.split(";") if comparison]
    options += [f"--constant={name}" for name in constants.split()]
    before = cpu_seconds()
    process = subprocess.run(
        [*COMMAND, *options, f"--large={large or 'n'}", "--json", "--", step], capture_output=True
    )
    seconds = cpu_seconds() - before
    if process.returncode != 0:
        return seconds, "refused"
    return seconds, "yes" if json.loads(process.stdout)["holds"] else "no"


def textbook_steps() -> Iterator[list[str]]:
    """Yield each step's right answer, followed by the arguments of `ask`."""
    for path in TEXTBOOK.glob("*.txt"):
        for line in path.read_text().splitlines():
            if line and not line.startswith("#"):
                yield [field.strip() for field in line.split("|")]


class Questions:
    name = "implies"
    work = "the slowest textbook step"

    def measure(self, repeats: int) -> list[Row]:
        start_up = statistics.median(ask("n >= 1")[0] for _ in range(repeats))
        times = []
        none_wrong = True
        for expected, *question in textbook_steps():
            seconds, answer = ask(*question)
            times.append(seconds)
            none_wrong &= answer in (expected, "refused")
        late = sum(seconds - start_up > MOST_SECONDS for seconds in times)
        ratio = max(times) / start_up
        return [
            Row(
                case=self.name,
                work=f"{self.work} (median {statistics.median(times):.2f} s)",
                measure="multiple, cpu time, 1 thread(s)",
                beside="start-up, with n >= 1",
                unit="s",
                ours=max(times),
                theirs=start_up,
                ratio=ratio,
                ratio_low=ratio,
                ratio_high=ratio,
                repeats=1,
                agree=none_wrong,
                target=f"≤ {MOST_SECONDS:g} s more",
                verdict=f"missed by {late} of {len(times)}" if late else "met",
            )
        ]


CASES = [Questions()]
