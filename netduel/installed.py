"""Where the parts of this installation of netduel lie."""

from pathlib import Path

from netduel import _bridge

PACKAGE = Path(__file__).parent
"""The Python modules. In an editable install, the compiled parts lie elsewhere."""
ROOT = Path(_bridge.__file__).parent
INCLUDE, CMAKE, PROGRAMS = ROOT / "include", ROOT / "cmake", ROOT / "bin"
MODELS = ROOT / "lib" / "libnetduel-models.so"
