"""Where the compiled parts of netduel lie."""

import importlib
from pathlib import Path

ROOT = Path(str(importlib.import_module("netduel._bridge").__file__)).parent
INCLUDE, CMAKE = ROOT / "include", ROOT / "cmake"
MODELS = ROOT / "lib" / "libnetduel-models.so"
