"""Makes the dumps with real JVMs. They are kept, since the largest takes minutes."""

import os
import shutil
import subprocess
from pathlib import Path

from places import HERE, LEAKLOOP, SOURCE, TOOLS, WORK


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


def _service_classes() -> Path:
    """They stay where the dumps say that they are, so that sites are found."""
    classes = WORK / "service-classes"
    subprocess.run(["javac", "-d", classes, *(HERE / "heaps/bench").glob("*.java")], check=True)
    return classes


def of_death() -> Path:
    """The service's audit has filled a heap of 700 MiB, a third of which is healthy."""
    dump = WORK / "death.hprof"
    if not dump.exists():
        flags = ["-XX:+UseSerialGC", "-Xmx700m", "-Xmn20m", "-XX:+ExitOnOutOfMemoryError"]
        flags += ["-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={dump}"]
        command = ["java", *flags, "-cp", str(_service_classes()), "bench.Service", "80000"]
        subprocess.run(command, stdout=subprocess.DEVNULL)
    return dump


def of_service(customers: int) -> Path:
    """The folder has three dumps of one JVM, in which a single holder grows."""
    folder = WORK / f"service-{customers}"
    if folder.exists():
        return folder
    classes = _service_classes()
    draft = WORK / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    files = [draft / f"{number}.hprof" for number in (1, 2, 3)]
    flags = ["-XX:+UseSerialGC", "-Xmx4g"]
    subprocess.run(
        ["java", *flags, "-cp", classes, "bench.Service", str(customers), *files],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return draft.rename(folder)


def of_tomcat() -> Path:
    dump = WORK / "tomcat.hprof"
    if dump.exists():
        return dump
    out = WORK / "tomcat-run"
    shutil.rmtree(out, ignore_errors=True)
    settings = ["--set=loop.iterations=200", "--set=expect=leak", "--set=loop.confirm=0"]
    subprocess.run(
        [LEAKLOOP, "run", SOURCE / "scenarios/tomcat/leak.yaml", "--out", out, *settings],
        check=True,
        capture_output=True,
    )
    return max((out / "dumps").iterdir()).rename(dump)


def of_gradle() -> Path:
    """A daemon that KSP 2 has filled. Its jars stay in Gradle's caches, so sites are found."""
    dump = WORK / "gradle.hprof"
    if dump.exists():
        return dump
    project = WORK / "ksp2"
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(SOURCE / "scenarios/ksp2", project)
    subprocess.run(
        [LEAKLOOP, "run", "leakloop.yaml", "--out=out", "--set=expect=leak"],
        cwd=project,
        env={**os.environ, "PATH": f"{TOOLS}/gradle9/bin:{os.environ['PATH']}"},
        check=True,
        capture_output=True,
    )
    return max((project / "out/dumps").iterdir()).rename(dump)
