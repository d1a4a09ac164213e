"""Where the benchmark finds its programs, and keeps its files."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
HERE = SOURCE / "tests/bench"
WORK = SOURCE / "build/bench"
LEAKLOOP = SOURCE / "build/release/leakloop"
# Another build of leakloop to compare with, such as the last release.
BASELINE = Path(path).resolve() if (path := os.environ.get("BENCH_BASELINE")) else None
TOOLS = Path(os.environ.get("LEAKLOOP_TOOLS", Path.home() / ".cache/leakloop"))
