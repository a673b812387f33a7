"""Time one contender in a process of its own: `worker.py MODULE:FUNCTION FOLDER ANSWER`.

It runs in either environment, so it needs only NumPy. It writes one line when it is ready. Then
each line on standard input asks for one timed run, and gets one line of JSON back.
"""

import importlib
import json
import os
import resource
import sys
import time
from pathlib import Path

import numpy as np


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peak_bytes() -> int:
    """The peak memory of this process, or of the largest that it has started."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    status = Path("/proc/self/status")
    if not status.exists():
        return max(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, children)
    # Linux counts in kilobytes, and starts ru_maxrss from the parent's size. VmHWM does not.
    this_process = int(status.read_text().split("VmHWM:")[1].split()[0])
    return 1024 * max(this_process, children)


def main() -> None:
    target, folder, answer = sys.argv[1:]
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a contender prints stays out of the replies
    module, function = target.split(":")
    prepared = getattr(importlib.import_module(module), function)(Path(folder))
    run, summarise = prepared if isinstance(prepared, tuple) else (prepared, np.asarray)
    print("{}", file=replies, flush=True)
    for _ in sys.stdin:
        cpu_before = cpu_seconds()
        wall_before = time.perf_counter()
        result = run()
        cpu = cpu_seconds() - cpu_before
        wall = time.perf_counter() - wall_before
        reply = {"cpu": cpu, "wall": wall, "peak": peak_bytes()}
        if not Path(answer).exists():
            np.save(answer, summarise(result))
        del result
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
