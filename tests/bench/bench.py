"""Runs leakloop and its peers in turn. The arguments pick parts by name; the default is all."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable, Iterator

import dumps
import pages
import peers
import sampling
from measure import Command, Timing, in_turn, peak_anonymous_bytes
from places import LEAKLOOP, WORK

OBJECTS = 20_000_000
# Each analyzer has its own idea of a class object's size, and of what a loader retains.
TOLERANCE = {"analyze": 0.0, "dominators": 0.05, "histogram": 0.0}


def _jobs(dump: Path) -> dict[str, Command]:
    return {
        "analyze": [LEAKLOOP, "analyze", dump, "--json"],
        "dominators": [LEAKLOOP, "inspect", dump, "dominators", "--json"],
        "histogram": [LEAKLOOP, "inspect", dump, "histogram", "--shallow", "--json"],
    }


def _ask(command: Command) -> Any:
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)


def _compare(peer: peers.Peer, theirs: Timing, ours: Timing, expected: int) -> str:
    times = f"{theirs.seconds:.2f} s ({theirs.seconds / ours.seconds:.1f}x leakloop)"
    if theirs.timed_out:
        return f"    {peer.name}: stopped after {times}"
    answer = peer.answer(theirs.output)
    agrees = abs(answer - expected) <= TOLERANCE[peer.job] * expected
    return f"    {peer.name}: {times}; {'agrees' if agrees else 'DIFFERS'}: {answer} for {expected}"


def against_peers(dump: Path, with_slow_peers: bool = True) -> Iterator[str]:
    jobs = _jobs(dump)
    leak = _ask(jobs["analyze"])["leaks"][0]
    top_row = _ask(jobs["histogram"])["histogram"][0]
    # A path ends with the pinned object, its class and its loader.
    pinned = leak["pins"][0]["path"][-3:][0]["to"]
    rivals = peers.for_dump(dump, pinned, top_row["name"])
    rivals = [peer for peer in rivals if with_slow_peers or peer.job == "histogram"]
    commands = {f"{peer.job} {peer.name}": peer.command for peer in rivals}
    timings = in_turn({"md5sum": ["md5sum", dump], **jobs, **commands}, dump)
    expected = {
        "analyze": leak["loaders"] + leak["in_use"],
        "dominators": json.loads(timings["dominators"].output)["dominators"][0]["retained_bytes"],
        "histogram": top_row["instances"],
    }

    size = dump.stat().st_size
    yardstick = timings["md5sum"].seconds
    yield f"{dump.name}, {size / 1e6:.0f} MB: md5sum {yardstick:.3f} s"
    for job in jobs:
        ours = timings[job]
        yield f"  {job}: {ours.seconds:.3f} s ({ours.seconds / yardstick:.2f}x md5sum)"
        for peer in rivals:
            if peer.job == job:
                yield _compare(peer, timings[f"{job} {peer.name}"], ours, expected[job])
    memory = peak_anonymous_bytes(jobs["analyze"])
    yield f"  anonymous memory of analyze: {memory / 1e6:.0f} MB ({memory / size:.2f}x the dump)"


def _linked() -> Path:
    return dumps.generated("linked", OBJECTS, also_gzipped=True)


def variations() -> Iterator[str]:
    analyze = _jobs(_linked())["analyze"]
    variants: dict[str, Command] = {
        "as is": analyze,
        "--threads 1": [*analyze, "--threads", "1"],
        "--max-memory 64m": [*analyze, "--max-memory", "64m"],
    }
    small = _jobs(dumps.generated("linked", OBJECTS // 10))["analyze"]
    timings = in_turn({**variants, "a tenth": small}, _linked())
    for name, command in variants.items():
        same = "the same" if timings[name].output == timings["as is"].output else "A DIFFERENT"
        memory = peak_anonymous_bytes(command) / 1e6
        yield f"analyze {name}: {timings[name].seconds:.2f} s, {memory:.0f} MB, {same} answer"
    growth = timings["as is"].seconds / timings["a tenth"].seconds
    yield f"ten times the objects: {growth:.1f}x the time"


def gradle_run_after_run() -> Iterator[str]:
    """Each run then gets the memory that the last one freed, before a hypervisor takes it back."""
    dump = dumps.of_gradle()
    theirs = in_turn({"md5sum": ["md5sum", dump]}, dump)["md5sum"].seconds
    ours = in_turn({"analyze": _jobs(dump)["analyze"]}, dump)["analyze"].seconds
    yield f"analyze of {dump.name}, run after run: {ours:.2f} s ({ours / theirs:.2f}x md5sum)"


def gzipped() -> Iterator[str]:
    dump = Path(f"{_linked()}.gz")
    inflate: Command = ["sh", "-c", 'gzip -dc "$0" >/dev/null', dump]
    timings = in_turn({"analyze": _jobs(dump)["analyze"], "gzip": inflate}, dump)
    ours, theirs = timings["analyze"].seconds, timings["gzip"].seconds
    yield f"analyze of {dump.name}: {ours:.2f} s; gzip -dc {theirs:.2f} s ({theirs / ours:.1f}x)"


def machine() -> Iterator[str]:
    yield subprocess.check_output([LEAKLOOP.with_name("memory_probe")], text=True).strip()


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "machine": machine,
    "linked": lambda: against_peers(_linked()),
    "tenth": lambda: against_peers(dumps.generated("linked", OBJECTS // 10)),
    "fivefold": lambda: against_peers(dumps.generated("linked", 5 * OBJECTS), False),
    "chained": lambda: against_peers(dumps.generated("chained", OBJECTS), False),
    "tomcat": lambda: against_peers(dumps.of_tomcat()),
    "gradle": lambda: against_peers(dumps.of_gradle(), False),
    "gradle-again": gradle_run_after_run,
    "arrays": lambda: against_peers(dumps.generated("arrays", 1000)),
    "variations": variations,
    "gzip": gzipped,
    "pages": lambda: pages.of_dump(_linked()),
    "gradle-pages": lambda: pages.of_dump(dumps.of_gradle()),
    "sample": sampling.one_sample,
    "healthy": sampling.healthy_run,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(PARTS):
        raise SystemExit(f"no part {', '.join(unknown)}; there are {', '.join(PARTS)}")
    WORK.mkdir(parents=True, exist_ok=True)
    for peer, is_installed in peers.installed().items():
        if not is_installed:
            print(f"{peer} is not installed, and is left out")
    for name in names or PARTS:
        for line in PARTS[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
