"""`python handover.py SCRIPT ARGUMENTS…`: have the run's launcher run a script, or else Python.

It imports next to nothing, since its whole point is to start quickly.
"""

import json
import os
import socket
import sys

VARIABLE = "LOWRANK_AUDIT_LAUNCHER"  # the name of the launcher's socket, or OFF
OFF = "off"
ACCEPTED = b"+"


def handed_over(command: list[str]) -> int | None:
    """The script's exit status; None if no launcher has taken it."""
    if (name := os.environ.pop(VARIABLE, OFF) or OFF) == OFF:
        return None
    request = {"command": command, "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
    with socket.socket(socket.AF_UNIX) as launcher:
        try:
            launcher.connect(f"\0{name}")
            socket.send_fds(launcher, [b" "], [sys.stdout.fileno(), sys.stderr.fileno()])
            launcher.sendall(json.dumps(request).encode() + b"\n")
            if launcher.recv(1) != ACCEPTED:
                return None
        except OSError:
            return None
        status = int(launcher.recv(16) or 1)
    if status < 0:
        print(f"lowrank-audit: the job was ended by signal {-status}", file=sys.stderr)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    try:
        status = handed_over(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    if status is None:
        os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
    sys.exit(status)
