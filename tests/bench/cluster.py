"""A real Slurm for a benchmark, and commands that are timed on it."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SANDBOX = ROOT / "tests/servers/slurm-sandbox"
BIN = Path(os.environ.get("JM_BUILD", ROOT / "build"), "bin").resolve()


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout


@contextmanager
def scratch() -> Iterator[str]:
    """Work in a new directory, with the built tools, no settings and no cluster."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="jm-bench.", dir="/tmp") as top:  # short, since it holds sockets
        os.chdir(top)
        os.chmod(top, 0o755)
        os.environ.update(PATH=f"{BIN}:{os.environ['PATH']}", XDG_STATE_HOME=f"{top}/state", JM_CONFIG=os.devnull, SLURM_CONF=os.devnull)
        try:
            yield top
        finally:
            os.chdir("/")
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def slurm(settings: list[str], *options: str) -> Iterator[None]:
    """The same with a cluster: the sandbox's usual one, with these lines of slurm.conf."""
    with scratch() as top:
        Path("layout").write_text(output(SANDBOX, "layout") + "".join(f"{line}\n" for line in settings))
        try:
            start = [SANDBOX, "start", f"{top}/s", "--layout", "layout", *options]
            started = output("bash", "-c", 'e=$("$0" "$@") && eval "$e" && env -0', *start)
            os.environ.update(item.split("=", 1) for item in started.split("\0") if item)
            yield
        finally:
            output(SANDBOX, "stop", f"{top}/s")


class Cost(NamedTuple):
    wall: float
    cpu: float  # with that of the commands that it ran
    mib: int


def once(command: str) -> Cost:
    """What COMMAND prints is left in the file "out"."""
    with open("out", "w") as out, open("err", "w") as err:
        start = time.monotonic()
        child = subprocess.Popen(["/usr/bin/time", "-qf%M", "-o", "peak", *shlex.split(command)], stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1) or not os.path.getsize("out"):
        sys.exit(f"{command} gave status {child.returncode}: {Path('err').read_text()[:500]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, -(-int(Path("peak").read_text()) // 1024))


def in_turns(commands: list[str], turns: int) -> list[Cost]:
    """For each command its median wall time, least CPU time and highest peak."""
    runs = zip(*([once(command) for command in commands] for _ in range(turns)), strict=True)
    return [Cost(statistics.median(c.wall for c in costs), min(c.cpu for c in costs), max(c.mib for c in costs)) for costs in runs]


def check(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(f"{Path(sys.argv[0]).name}: {fault}")
