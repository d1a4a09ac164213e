"""The other analyzers: how to ask each, and how to read its answer."""

import json
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

from measure import Command
from places import HERE, TOOLS, WORK

VISUALVM = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")
ANALYZER_REPORT = WORK / "hprof-analyzer.json"
SLURP_REPORT = WORK / "hprof-slurp.json"


@dataclass
class Peer:
    name: str
    job: str
    command: Command
    answer: Callable[[str], int]  # From its output, the figure that leakloop's must match.


def _java(source: str, jars: list[Path]) -> Command:
    class_path = ":".join(str(entry) for entry in [WORK / "peers", *jars])
    subprocess.run(
        ["javac", "-cp", class_path, "-d", WORK / "peers", HERE / f"peers/{source}.java"],
        check=True,
    )
    # Shark recurses along a path.
    return ["java", "-Xmx12g", "-Xss1g", "-cp", class_path, Path(source).name]


def _count_lines(output: str) -> int:
    return len(output.splitlines())


def _largest_in_visualvm(output: str) -> int:
    return int(output.split()[0])


def _largest_in_hprof_analyzer(_: str) -> int:
    return int(json.loads(ANALYZER_REPORT.read_text())["top"]["biggest_objects"][0]["retained"])


def _instances_in_hprof_slurp(name: str, _: str) -> int:
    rows = json.loads(SLURP_REPORT.read_text())["heap"]["top_allocated_classes"]
    return sum(row["instance_count"] for row in rows if row["class_name"] == name)


def installed() -> dict[str, bool]:
    return {
        "VisualVM": VISUALVM.exists(),
        "Shark": any((TOOLS / "shark").glob("*.jar")),
        "Shark 3": any((TOOLS / "shark-growth").glob("*.jar")),
        "hprof-analyzer": (TOOLS / "hprof-analyzer/bin").exists(),
        "hprof-slurp": (TOOLS / "hprof-slurp/bin").exists(),
    }


def for_dump(dump: Path, pinned_class: str, top_class: str) -> list[Peer]:
    peers = []
    if installed()["VisualVM"]:
        java = [*_java("VisualVmPeer", [VISUALVM]), dump]
        peers.append(Peer("VisualVM", "analyze", [*java, "paths", pinned_class], _count_lines))
        peers.append(Peer("VisualVM", "dominators", [*java, "dominators"], _largest_in_visualvm))
    if installed()["Shark"]:
        java = [*_java("SharkPeer", sorted((TOOLS / "shark").glob("*.jar"))), dump]
        peers.append(Peer("Shark", "analyze", [*java, pinned_class], _count_lines))
    if installed()["hprof-analyzer"]:
        program = TOOLS / "hprof-analyzer/bin/hprof-analyzer"
        command: Command = [program, dump, ANALYZER_REPORT, "--detail", "minimal"]
        peers.append(Peer("hprof-analyzer", "dominators", command, _largest_in_hprof_analyzer))
    if installed()["hprof-slurp"]:
        command = [TOOLS / "hprof-slurp/bin/hprof-slurp", dump, "--json", "-o", SLURP_REPORT]
        answer = partial(_instances_in_hprof_slurp, top_class)
        peers.append(Peer("hprof-slurp", "histogram", command, answer))
    return peers


def for_series(series: list[Path]) -> Command | None:
    if not installed()["Shark 3"]:
        return None
    jars = sorted((TOOLS / "shark-growth").glob("*.jar"))
    return [*_java("growth/SharkGrowthPeer", jars), *series]
