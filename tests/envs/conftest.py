import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def peer(tmp_path_factory):
    """The program that stands in for one built with upstream ns3-ai."""
    if not Path("/usr/include/boost/interprocess").is_dir():
        pytest.skip("needs Boost")
    program = tmp_path_factory.mktemp("peer") / "peer"
    source = Path(__file__).with_name("ns3ai_peer.cpp")
    subprocess.run(["g++", source, "-o", program, "-lrt", "-pthread"], check=True)
    return program
