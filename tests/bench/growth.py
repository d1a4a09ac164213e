"""From three dumps of a leaking service to the holder, beside Shark's ObjectGrowthDetector.

Shark searches a list for each object that it adds to a path, so its time grows with the square of
the objects on one path. Expect it to be stopped at the larger size.
"""

import json
from pathlib import Path
from typing import Iterator

import dumps
import peers
from measure import Command, Timing, in_turn, peak_anonymous_bytes
from places import LEAKLOOP

HOLDER = "Audit.visits"
# These give dumps of about 100 MB and 1 GB.
CUSTOMERS = (24_000, 250_000)


def _our_answer(timing: Timing) -> str:
    findings = json.loads(timing.output)["findings"]
    if findings and HOLDER in findings[0]["suspect"]:
        return f"names the holder first, of {len(findings)} findings"
    return f"MISSES the holder, and names {[finding['suspect'] for finding in findings]}"


def _sharks_answer(timing: Timing) -> str:
    growing = timing.output.splitlines()
    if any(HOLDER in name for name in growing):
        return f"names the holder, among {len(growing)} growing objects"
    return f"MISSES the holder, and names {growing}"


def _memory(command: Command, dump: Path) -> str:
    peak = peak_anonymous_bytes(command)
    return f"{peak / 1e6:.0f} MB of anonymous memory ({peak / dump.stat().st_size:.2f}x one dump)"


def of_size(customers: int) -> Iterator[str]:
    folder = dumps.of_service(customers)
    series = sorted(folder.iterdir())
    last = series[-1]
    commands: dict[str, Command] = {"trend": [LEAKLOOP, "trend", folder, "--json"]}
    if shark := peers.for_series(series):
        commands["Shark"] = shark
    timings = in_turn(commands, folder)

    ours = timings["trend"]
    yield f"{folder.name}, {len(series)} dumps of up to {last.stat().st_size / 1e6:.0f} MB:"
    if ours.timed_out:
        yield f"  trend: stopped after {ours.seconds:.2f} s"
        return
    yield f"  trend: {ours.seconds:.2f} s, {_memory(commands['trend'], last)}; {_our_answer(ours)}"
    if not shark:
        return
    theirs = timings["Shark"]
    times = f"{theirs.seconds:.2f} s ({theirs.seconds / ours.seconds:.1f}x leakloop)"
    if theirs.timed_out:
        yield f"  Shark: stopped after {times}"
    else:
        yield f"  Shark: {times}, {_memory(shark, last)}; {_sharks_answer(theirs)}"


def against_shark() -> Iterator[str]:
    for customers in CUSTOMERS:
        yield from of_size(customers)
