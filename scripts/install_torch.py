"""Install torch. PyPI's build for Linux brings about 3 GB of CUDA, so the default is the CPU one.

python scripts/install_torch.py [INDEX]
"""

import importlib.util
import re
import subprocess
import sys

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
PIP = [sys.executable, "-m", "pip"]


def arguments(index, pip_config, has_torch):
    """Those of `pip install`, given what `pip config list` prints."""
    has_sources = re.search(r"(?m)^\S*\.((extra-)?index-url|find-links|no-index)=", pip_config)
    index = index or (None if has_sources else CPU_INDEX)
    # pip leaves a torch alone that fits.
    wanted = ["torch>=2.4,<3"] if has_torch else ["-c", "constraints.txt", "torch"]
    return [*(["--index-url", index] if index else []), *wanted]


if __name__ == "__main__":
    config = subprocess.run([*PIP, "config", "list"], capture_output=True, text=True).stdout
    has_torch = importlib.util.find_spec("torch") is not None
    words = arguments(sys.argv[1] if sys.argv[1:] else None, config, has_torch)
    if not has_torch and "--index-url" not in words:
        print("torch comes from the sources that pip is configured with, and may bring CUDA.")
        print(
            f"For the small CPU build, stop this and run: make TORCH_INDEX={CPU_INDEX}", flush=True
        )
    if subprocess.run([*PIP, "install", "-q", *words]).returncode:
        sys.exit("torch could not be installed. Name another index with: make TORCH_INDEX=URL")
