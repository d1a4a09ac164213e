"""What leakloop adds to a loop."""

import json
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

from places import BASELINE, LEAKLOOP, SOURCE, WORK

HOST = SOURCE / "scenarios/plugin-host"
ITERATIONS = 500


def _collection_seconds(pid: str) -> float:
    table = subprocess.run(["jstat", "-gc", pid], check=True, capture_output=True, text=True)
    return float(table.stdout.split()[-1].replace(",", "."))


def _seconds_beside_collections(commands: list[list[str]], pid: str) -> float:
    collecting = _collection_seconds(pid)
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    elapsed = time.perf_counter() - start
    return elapsed - (_collection_seconds(pid) - collecting)


def _by_leakloop(program: Path, pid: str) -> float:
    """An upper bound: it includes starting, an empty command, the journal and the reports."""
    out = WORK / "sampling"
    shutil.rmtree(out, ignore_errors=True)
    scenario = WORK / "sampling.yaml"
    loop = {"run": ":", "iterations": ITERATIONS}
    scenario.write_text(
        json.dumps({"target": {"pid": pid}, "loop": loop, "assert": {"allow_idle": True}})
    )
    command = [str(program), "run", str(scenario), "--out", str(out)]
    return _seconds_beside_collections([command], pid) / ITERATIONS


def _by_jdk_tools(pid: str) -> float:
    requests = ["GC.run", "VM.classloader_stats", "GC.heap_info", "VM.metaspace basic"]
    commands = [["jcmd", pid, request] for request in requests] + [["jstat", "-class", pid]]
    return _seconds_beside_collections(commands, pid)


def one_sample() -> Iterator[str]:
    environment = {**os.environ, "LEAKLOOP_OUT": str(WORK)}
    subprocess.run(["./compile.sh"], cwd=HOST, env=environment, check=True)
    command = ["java", "-cp", "host", "com.acme.Host", "plugin.jar", "port"]
    with subprocess.Popen(command, cwd=WORK / "work", stdout=subprocess.PIPE) as host:
        try:
            assert host.stdout is not None
            host.stdout.readline()
            pid = str(host.pid)
            programs = [LEAKLOOP, BASELINE] if BASELINE else [LEAKLOOP]
            rounds = [
                [_by_jdk_tools(pid), *(_by_leakloop(program, pid) for program in programs)]
                for _ in range(3)
            ]
        finally:
            host.terminate()
    theirs, ours, *baselines = (statistics.median(times) for times in zip(*rounds))
    yield (
        f"one sample, without collections: {ours * 1000:.1f} ms; "
        f"jcmd and jstat {theirs * 1000:.0f} ms ({theirs / ours:.0f}x)"
    )
    for before in baselines:
        yield f"  the baseline: {before * 1000:.1f} ms ({before / ours:.2f}x leakloop)"


def healthy_run() -> Iterator[str]:
    out = WORK / "healthy"
    shutil.rmtree(out, ignore_errors=True)
    run = subprocess.run(
        [LEAKLOOP, "run", HOST / "fixed.yaml", "--out", out],
        check=True,
        capture_output=True,
        text=True,
    )
    samples = [json.loads(line) for line in (out / "samples.jsonl").read_text().splitlines()]
    yield (
        f"a healthy run: {len(re.findall('heap dump after', run.stderr))} dumps, "
        f"{len(re.findall('slowing down', run.stderr))} waits, "
        f"{sum(sample['collections'] for sample in samples)} collections for {len(samples)} samples"
    )
