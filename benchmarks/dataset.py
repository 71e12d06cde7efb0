"""How the time and the memory of `netduel dataset` grow with ten times the rows."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from netduel.external.processes import descendants

NETDUEL = [sys.executable, "-m", "netduel"]
# A run, its usual length, and the options of its data set.
CASES = [
    ("leach --agent=direct --set=battery_j=50 --set=message_bytes=20 --pcap", 1000, "--csv"),
    ("jamming --agent=random --steps=0", 20_000, "--transitions"),
]


def measure(run: str, length: int, options: str) -> tuple[int, float, float]:
    """The rows, the seconds, and the largest process's peak memory in MB."""
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder:
        words = ["run", *run.split(), f"--eval-steps={length}", "--out=run"]
        subprocess.run([*NETDUEL, *words], cwd=folder, check=True, **silent)
        words = ["dataset", "run", options, "--out=data"]
        process = subprocess.Popen([*NETDUEL, *words], cwd=folder, **silent)
        start, peak = time.monotonic(), 0
        while process.poll() is None:  # its workers are not its own children, so rusage lacks them
            peak = max(peak, *map(peak_kb, [process.pid, *descendants(process.pid)]))
            time.sleep(0.05)
        seconds = time.monotonic() - start
        rows = json.loads(Path(folder, "data", "dataset.json").read_text())["rows"]
    return max(own["all"] for own in rows.values()), seconds, peak / 1024


def peak_kb(pid: int) -> int:
    with contextlib.suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return 0


if __name__ == "__main__":
    for run, length, options in CASES:
        for factor in (1, 10):
            rows, seconds, megabytes = measure(run, factor * length, options)
            print(f"{run.split()[0]} {options}: {rows:,} rows, {seconds:.1f} s, {megabytes:.0f} MB")
