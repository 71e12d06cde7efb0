import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

CPU = "https://download.pytorch.org/whl/cpu"
SCRIPT = Path(__file__).parents[1] / "scripts" / "check_platform.py"


def test_an_unfit_compiler_is_named():
    assert subprocess.run([sys.executable, SCRIPT]).returncode == 0
    env = os.environ | {"CXX": "false"}
    result = subprocess.run([sys.executable, SCRIPT], env=env, capture_output=True, text=True)
    assert result.returncode == 1 and "C++20 compiler" in result.stderr


@pytest.mark.parametrize(
    ("index", "config", "has_torch", "words"),
    [
        (None, "global.cert='x'", False, f"--index-url {CPU} -c constraints.txt torch"),
        (None, "", True, f"--index-url {CPU} torch>=2.4,<3"),
        (None, ":env:.find-links='/wheels'", False, "-c constraints.txt torch"),
        (None, "global.cert='x'\nglobal.index-url='y'", True, "torch>=2.4,<3"),
        ("mine", "global.index-url='y'", False, "--index-url mine -c constraints.txt torch"),
    ],
)
def test_torch_is_a_cpu_build_unless_the_user_has_chosen(index, config, has_torch, words):
    arguments = runpy.run_path(SCRIPT.with_name("install_torch.py"))["arguments"]
    assert arguments(index, config, has_torch) == words.split()
