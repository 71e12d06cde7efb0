"""Name what this machine lacks, before anything is downloaded. Runs on any Python from 3.6."""

import importlib.util
import os
import platform
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

PROBE = b"#include <span>\n#include <bit>\nint main() { return std::bit_cast<int>(0.0f); }"


def compiles_cpp20(compiler):
    command = [*shlex.split(compiler), "-std=c++20", "-fsyntax-only", "-x", "c++", "-"]
    try:
        return subprocess.run(command, input=PROBE, stderr=subprocess.DEVNULL).returncode == 0
    except OSError:
        return False


def version(text):
    return tuple(map(int, re.findall(r"\d+", text)[:2]))


def problems():
    system = f"{platform.system()} {platform.machine()}"
    if system != "Linux x86_64":
        yield f"netduel needs Linux on x86-64 (on Windows, use WSL2); this is {system}."
        return
    library, release = platform.libc_ver()
    if library != "glibc" or version(release) < (2, 28):
        found = f"{library} {release}" if library else "another C library"
        yield f"ns-3's wheel needs glibc 2.28 or later, and this system has {found}."
    if not (3, 10) <= sys.version_info[:2] <= (3, 13):
        yield (
            f"ns-3's wheel needs Python 3.10 to 3.13; this is {platform.python_version()}. "
            "Choose another with: make PYTHON=python3.12"
        )
        return
    if version(platform.release()) < (5, 3):
        yield f"netduel needs Linux 5.3 or later, for pidfd_open; this is {platform.release()}."
    if not importlib.util.find_spec("ensurepip"):
        yield "This Python cannot create environments. On Debian or Ubuntu, install python3-venv."
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        yield "Python's headers are missing. On Debian or Ubuntu, install python3-dev."
    compiler = os.environ.get("CXX", "g++")
    if not compiles_cpp20(compiler):
        yield f"netduel needs a C++20 compiler (g++ 11 or later); '{compiler}' is not one. Set CXX."


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or 0)
