"""Runs leakloop and its peers in turn. The arguments pick parts by name; the default is all."""

import json
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterator

import dumps
import growth
import pages
import peers
import sampling
from measure import Command, Timing, in_turn, peak_anonymous_bytes
from places import BASELINE, LEAKLOOP, WORK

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


def against_peers(name: str) -> Iterator[str]:
    dump = DUMPS[name]()
    jobs = _jobs(dump)
    leak = _ask(jobs["analyze"])["leaks"][0]
    top_row = _ask(jobs["histogram"])["histogram"][0]
    # A path ends with the pinned object, its class and its loader.
    pinned = leak["pins"][0]["path"][-3:][0]["to"]
    rivals = peers.for_dump(dump, pinned, top_row["name"])
    if name in WITHOUT_SLOW_PEERS:
        rivals = [peer for peer in rivals if peer.job == "histogram"]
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


def _linked_gzipped() -> Path:
    return Path(f"{_linked()}.gz")


DUMPS: dict[str, Callable[[], Path]] = {
    "linked": _linked,
    "tenth": lambda: dumps.generated("linked", OBJECTS // 10),
    "fivefold": lambda: dumps.generated("linked", 5 * OBJECTS),
    "chained": lambda: dumps.generated("chained", OBJECTS),
    "tomcat": dumps.of_tomcat,
    "gradle": dumps.of_gradle,
    "arrays": lambda: dumps.generated("arrays", 1000),
}
WITHOUT_SLOW_PEERS = {"fivefold", "chained", "gradle"}


def variations() -> Iterator[str]:
    analyze = _jobs(_linked())["analyze"]
    variants: dict[str, Command] = {
        "as is": analyze,
        "--threads 1": [*analyze, "--threads", "1"],
        "--max-memory 64m": [*analyze, "--max-memory", "64m"],
    }
    small = _jobs(DUMPS["tenth"]())["analyze"]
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


def death() -> Iterator[str]:
    """Before `analyze` named a holder, a user also needed `inspect dominators` to find it."""
    dump = dumps.of_death()
    jobs = _jobs(dump)
    commands: dict[str, Command] = {job: jobs[job] for job in ("analyze", "dominators")}
    commands["md5sum"] = ["md5sum", dump]
    if BASELINE is not None:
        commands["the baseline's analyze"] = [BASELINE, *jobs["analyze"][1:]]
    timings = in_turn(commands, dump)
    named = [finding["suspect"] for finding in json.loads(timings["analyze"].output)["findings"]]
    yield f"{dump.name}, {dump.stat().st_size / 1e6:.0f} MB: analyze names {named}"
    for name, timing in timings.items():
        yield f"  {name}: {timing.seconds:.2f} s"
    yield f"  anonymous memory of analyze: {peak_anonymous_bytes(jobs['analyze']) / 1e6:.0f} MB"


def gzipped() -> Iterator[str]:
    dump = _linked_gzipped()
    inflate: Command = ["sh", "-c", 'gzip -dc "$0" >/dev/null', dump]
    timings = in_turn({"analyze": _jobs(dump)["analyze"], "gzip": inflate}, dump)
    ours, theirs = timings["analyze"].seconds, timings["gzip"].seconds
    yield f"analyze of {dump.name}: {ours:.2f} s; gzip -dc {theirs:.2f} s ({theirs / ours:.1f}x)"


def _against_baseline(baseline: Path, dump: Path, command: Command) -> str:
    # A short run varies more, and costs little to repeat.
    rounds = 41 if dump.stat().st_size < 200e6 else 5
    timings = in_turn({"ours": command, "theirs": [baseline, *command[1:]]}, dump, rounds)
    ours, theirs = timings["ours"], timings["theirs"]
    ratio = statistics.median(one / other for one, other in zip(ours.runs, theirs.runs))
    return f"{ours.seconds:.3f} s for {theirs.seconds:.3f} s ({ratio:.2f}x the baseline)"


def against_baseline() -> Iterator[str]:
    """Times of different days cannot be compared, so the other build runs in turn with this one."""
    if BASELINE is None:
        yield "BENCH_BASELINE names no other build, so the comparison with one is left out"
        return
    for dump in (make() for make in DUMPS.values()):
        for job, command in _jobs(dump).items():
            yield f"{job} of {dump.name}: {_against_baseline(BASELINE, dump, command)}"
    dump = _linked_gzipped()
    yield f"analyze of {dump.name}: {_against_baseline(BASELINE, dump, _jobs(dump)['analyze'])}"


def machine() -> Iterator[str]:
    yield subprocess.check_output([LEAKLOOP.with_name("memory_probe")], text=True).strip()


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "machine": machine,
    **{name: partial(against_peers, name) for name in DUMPS},
    "gradle-again": gradle_run_after_run,
    "variations": variations,
    "gzip": gzipped,
    "growth": growth.against_shark,
    "death": death,
    "baseline": against_baseline,
    "pages": lambda: pages.of_dump(_linked()),
    "death-pages": lambda: pages.of_dump(dumps.of_death()),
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
