"""Times whole commands, in turn."""

import os
import re
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from places import WORK

Command = Sequence[str | Path]

ROUNDS = 3
ONCE_IS_ENOUGH_SECONDS = 12
MOST_SECONDS = float(os.environ.get("BENCH_TIMEOUT", "120"))


@dataclass
class Timing:
    runs: list[float] = field(default_factory=list)
    output: str = ""
    timed_out: bool = False

    @property
    def seconds(self) -> float:
        return statistics.median(self.runs)


def _run(command: Command, timing: Timing) -> None:
    start = time.perf_counter()
    try:
        done = subprocess.run(command, capture_output=True, timeout=MOST_SECONDS, cwd=WORK)
    except subprocess.TimeoutExpired:
        timing.timed_out = True
    else:
        # Exit code 1 is also that of `analyze` with a suspect.
        if done.returncode != 0 and not (done.returncode == 1 and "analyze" in command):
            raise SystemExit(f"{command} failed: {done.stderr.decode()[-2000:]}")
        timing.output = done.stdout.decode()
    timing.runs.append(time.perf_counter() - start)


def _warm(dump: Path) -> None:
    files = sorted(dump.iterdir()) if dump.is_dir() else [dump]
    subprocess.run(["cat", *files], stdout=subprocess.DEVNULL, check=True)


def in_turn(commands: dict[str, Command], dump: Path, rounds: int = ROUNDS) -> dict[str, Timing]:
    """Each run starts with the dump, or a folder of them, in the page cache and with no index."""
    timings = {name: Timing() for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            if min(timings[name].runs, default=0) > ONCE_IS_ENOUGH_SECONDS:
                continue
            _warm(dump)
            _run(command, timings[name])
            shutil.rmtree(f"{dump}.hwcache", ignore_errors=True)
    return timings


def peak_anonymous_bytes(command: Command) -> int:
    """Linux keeps no peak of it, so this looks every millisecond."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if found := re.search(r"RssAnon:\s+(\d+)", status):
                peak = max(peak, int(found[1]) * 1024)
            time.sleep(0.001)
    return peak
