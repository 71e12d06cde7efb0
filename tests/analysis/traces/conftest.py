import functools
import json
import subprocess

import pytest

from netduel.installed import PROGRAMS


@pytest.fixture(scope="session")
def simulate(tmp_path_factory):
    """Runs trace_writer.cc. Gives the folder of its traces, and what its sockets saw."""

    @functools.cache
    def simulate(options=""):
        folder = tmp_path_factory.mktemp("traces")
        command = [str(PROGRAMS / "trace_writer"), *(f"--{word}" for word in options.split())]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return folder, json.loads(done.stdout)

    return simulate
