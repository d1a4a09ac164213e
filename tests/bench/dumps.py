"""Makes the dumps with real JVMs. They are kept, since the largest takes minutes."""

import shutil
import subprocess
from pathlib import Path

from places import HERE, LEAKLOOP, SOURCE, WORK


def generated(shape: str, count: int, also_gzipped: bool = False) -> Path:
    dump = WORK / f"{shape}-{count}.hprof"
    if dump.exists():
        return dump
    draft = WORK / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    subprocess.run(["javac", "-d", draft, HERE / "heaps/bench/Heaps.java"], check=True)
    names = [dump.name + ".gz", dump.name] if also_gzipped else [dump.name]
    # A young generation that holds everything spares collections, which such a heap makes slow.
    flags = ["-XX:+UseSerialGC", "-XX:+UseTransparentHugePages", "-Xmx12g", "-Xmn6g"]
    files = [str(draft / name) for name in names]
    subprocess.run(
        ["java", *flags, "-cp", str(draft), "bench.Heaps", shape, str(count), *files],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    for name in names:
        (draft / name).rename(WORK / name)
    return dump


def of_tomcat() -> Path:
    dump = WORK / "tomcat.hprof"
    if dump.exists():
        return dump
    out = WORK / "tomcat-run"
    shutil.rmtree(out, ignore_errors=True)
    settings = ["--set", "loop.iterations=200", "--set", "expect=leak"]
    subprocess.run(
        [LEAKLOOP, "run", SOURCE / "scenarios/tomcat/leak.yaml", "--out", out, *settings],
        check=True,
        capture_output=True,
    )
    return max((out / "dumps").iterdir()).rename(dump)
