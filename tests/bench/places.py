"""Where the benchmark finds its programs, and keeps its files."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
HERE = SOURCE / "tests/bench"
WORK = SOURCE / "build/bench"
LEAKLOOP = SOURCE / "build/release/leakloop"
TOOLS = Path(os.environ.get("LEAKLOOP_TOOLS", Path.home() / ".cache/leakloop"))
