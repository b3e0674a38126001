"""What all benchmarks print."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path


def processor() -> str:
    """Name the processor, and the instructions that matter most for speed."""
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    flags = [f for f in ("avx2", "avx512f", "avx512_vnni", "avx512_bf16") if f" {f} " in text]
    return f"{name[1] if name else platform.machine()} ({', '.join(flags)})"


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print Markdown, ready for `docs/benchmarks.md`."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
