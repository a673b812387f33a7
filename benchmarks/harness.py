"""What a benchmark is, and how one is measured.

A file `*_cases.py` in this folder lists its benchmarks in `CASES`; run.py finds it by that name.

A contender is a function of a module in this folder. It takes the folder that holds the saved
input, does all that is not to be timed, and returns `run`, which takes no arguments and returns the
answer as an array. Where turning the result into an array is not part of the work, it returns
`(run, summarise)` instead. Each contender lives in its own process, and they take turns, so that a
change in the machine's load falls on all alike.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

HERE = Path(__file__).resolve().parent
PEERS = HERE.parent / ".venv-peers"
THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


class BenchmarkError(RuntimeError):
    """A contender could not be run."""


@dataclass(frozen=True)
class Contender:
    name: str
    function: str  # "module:function"
    peer: bool = False  # runs in the peers' environment
    share: float = 1.0  # the share of the work that it does; its times are divided by this


@dataclass(frozen=True)
class Rivals:
    """The speed-up to reach over the fastest of these contenders whose answer agrees."""

    contenders: Sequence[Contender]
    target: float | None = None  # without one, the ratio is only published


@dataclass(frozen=True)
class Row:
    case: str
    work: str
    measure: str
    beside: str
    unit: str
    ours: float
    theirs: float
    ratio: float  # the median over rounds
    ratio_low: float
    ratio_high: float
    repeats: int
    agree: bool
    target: str = ""
    verdict: str = ""


@dataclass(frozen=True)
class Race:
    """Us beside others, on one input."""

    name: str
    work: str
    ours: Contender
    rivals: Sequence[Rivals]
    agree: Callable[[np.ndarray, np.ndarray], bool]  # our answer, then theirs
    write_input: Callable[[Path], None] | None = None
    clock: Literal["cpu", "wall"] = "cpu"
    threads: int = 1
    warm_up: bool = True  # one untimed round first, for compilation and caches
    most_repeats: int | None = None  # for work that takes many minutes
    multiples: bool = False  # the ratio is our time over theirs, and the target its upper limit

    def measure(self, repeats: int) -> list[Row]:
        repeats = min(repeats, self.most_repeats or repeats)
        everyone = [self.ours, *(each for group in self.rivals for each in group.contenders)]
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
            if self.write_input:
                self.write_input(Path(scratch))
            workers = {
                each: stack.enter_context(_worker(each, Path(scratch), self.threads))
                for each in everyone
            }
            times: dict[Contender, list[float]] = {each: [] for each in everyone}
            for turn in range(self.warm_up + repeats):
                for each in everyone[:: -1 if turn % 2 else 1]:
                    times[each].append(workers[each].run()[self.clock] / each.share)
            answers = {each: worker.answer() for each, worker in workers.items()}
        seconds = {each: np.array(found[self.warm_up :]) for each, found in times.items()}
        rows = []
        for group in self.rivals:
            agree = {c: bool(self.agree(answers[self.ours], answers[c])) for c in group.contenders}
            ranked = sorted(group.contenders, key=lambda c: (not agree[c], np.median(seconds[c])))
            for each in ranked:
                ratios = seconds[each] / seconds[self.ours]
                ratios = 1 / ratios if self.multiples else ratios
                ratio, target, verdict = float(np.median(ratios)), "", ""
                if group.target is not None and each == ranked[0]:
                    target = f"{'≤' if self.multiples else '≥'} {group.target:g}×"
                    met = ratio <= group.target if self.multiples else ratio >= group.target
                    verdict = _verdict(met, agree[each])
                kind = "multiple" if self.multiples else "speed-up"
                rows.append(
                    Row(
                        case=self.name,
                        work=self.work,
                        measure=f"{kind}, {self.clock} time, {self.threads} thread(s)",
                        beside=each.name,
                        unit="s",
                        ours=float(np.median(seconds[self.ours])),
                        theirs=float(np.median(seconds[each])),
                        ratio=ratio,
                        ratio_low=float(ratios.min()),
                        ratio_high=float(ratios.max()),
                        repeats=repeats,
                        agree=agree[each],
                        target=target,
                        verdict=verdict,
                    )
                )
        return rows


@dataclass(frozen=True)
class Scale:
    """Time and peak memory at a tenth of the size and at full size, each run once.

    The contenders compile their kernels on a small input before they return `run`.
    """

    name: str
    work: str
    tenth: Contender
    full: Contender
    correct: Callable[[np.ndarray], bool]
    most_gigabytes: float = 4.0
    most_growth: float = 20.0  # twice the growth of the input, as it outgrows the caches

    def measure(self, repeats: int) -> list[Row]:
        found, right = [], True
        for each in (self.tenth, self.full):
            with tempfile.TemporaryDirectory() as scratch, _worker(each, Path(scratch), 1) as one:
                found.append(one.run())
                right &= bool(self.correct(one.answer()))

        def row(measure: str, unit: str, tenth: float, full: float, limit: float | None) -> Row:
            growth = full / tenth
            target = f"≤ {self.most_growth:g}×" + (f", < {limit:g} {unit}" if limit else "")
            met = growth <= self.most_growth and (limit is None or full < limit)
            head = (self.name, self.work, measure, "a tenth of the size", unit)
            return Row(
                *head, full, tenth, growth, growth, growth, 1, right, target, _verdict(met, right)
            )

        tenth, full = found
        gigabytes = (tenth["peak"] / 1e9, full["peak"] / 1e9)
        return [
            row("growth of cpu time", "s", tenth["cpu"], full["cpu"], None),
            row("growth of peak memory", "GB", *gigabytes, self.most_gigabytes),
        ]


def _verdict(met: bool, agree: bool) -> str:
    if not agree:
        return "answers differ"
    return "met" if met else "missed"


def peers_python() -> Path:
    """The peers' interpreter, installed first if it is absent or its pins have changed."""
    pins, installed = HERE / "requirements.txt", PEERS / "requirements.txt"
    python = PEERS / "bin" / "python"
    if not installed.exists() or installed.read_bytes() != pins.read_bytes():
        print(f"Installing the peers in {PEERS}", file=sys.stderr)
        try:
            subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", "-r", pins], check=True)
        except subprocess.CalledProcessError as error:
            raise BenchmarkError(f"the peers in {pins} could not be installed") from error
        shutil.copyfile(pins, installed)
    return python


@dataclass(frozen=True)
class _Worker:
    name: str
    process: subprocess.Popen[bytes]
    answer_path: Path

    def run(self) -> dict[str, float]:
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.write(b"run\n")
        return self.reply()

    def reply(self) -> dict[str, float]:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise BenchmarkError(f"{self.name} stopped with status {self.process.wait()}")
        return json.loads(line)

    def answer(self) -> np.ndarray:
        return np.load(self.answer_path)


@contextmanager
def _worker(contender: Contender, folder: Path, threads: int) -> Iterator[_Worker]:
    python = peers_python() if contender.peer else Path(sys.executable)
    answer = Path(tempfile.mkdtemp(dir=folder)) / "answer.npy"
    with subprocess.Popen(
        [python, HERE / "worker.py", contender.function, folder, answer],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env=os.environ | {f"{name}_NUM_THREADS": str(threads) for name in THREAD_LIMITS},
    ) as process:
        try:
            worker = _Worker(contender.name, process, answer)
            worker.reply()  # nobody is timed while another is still setting up
            yield worker
        finally:
            process.terminate()
