"""The CPU time of each study's preview: python benchmarks/previews.py [--beside PYTHON] [STUDY...]

PYTHON is that of another installation of netduel, to set its time and its claims beside ours.
"""

import argparse
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from netduel import registry

PR_SET_CHILD_SUBREAPER = 36


def preview(python: str, study: str) -> tuple[float, list]:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryDirectory() as folder:
        before = spent()
        command = [python, "-m", "netduel", "reproduce", study, "--quick", "--out=out"]
        subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)
        while Path(f"/proc/self/task/{os.getpid()}/children").read_text():
            os.wait()  # the workers' time comes with their fork server, which outlives the command
        return spent() - before, json.loads(Path(folder, "out", "claims.json").read_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("studies", nargs="*", default=[*registry.SCENARIOS])
    parser.add_argument("--beside")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    for study in options.studies:
        seconds, claims = preview(sys.executable, study)
        line = f"{study}: {seconds:.0f} CPU-seconds"
        if options.beside:
            other, theirs = preview(options.beside, study)
            same = sum(a == b for a, b in zip(claims, theirs, strict=True))
            line += (
                f" against {other:.0f}, {seconds / other:.2f}; {same} of {len(claims)} claims equal"
            )
        print(line, flush=True)
