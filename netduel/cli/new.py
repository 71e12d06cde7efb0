"""netduel new"""

import re
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netduel import registry
from netduel.interface import UserError

_TEMPLATES = Path(__file__).parents[1] / "templates"


def new(
    folder: Annotated[Path, Argument(metavar="NAME", help="The folder to write.")],
    python: Annotated[
        bool, Option("--python", help="On ns-3's Python bindings, instead of in C++.")
    ] = False,
) -> None:
    """Start a scenario of your own, from a small one that runs."""
    from netduel.cli.display import print_lines

    write_project(folder, python)
    path = str(folder) if "/" in str(folder) or not folder.name else f"./{folder}"
    print_lines(
        [
            f"Wrote {folder}, whose README.md says what is in it. Try:",
            f"  netduel run {shlex.quote(path)} --agent random --out runs/first",
        ]
    )


def write_project(folder: Path, python: bool) -> None:
    name = folder.resolve().name
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name):
        raise UserError(
            f"'{name}' cannot name a scenario. Use up to 100 ASCII letters, digits, - and _."
        )
    if name in registry.SCENARIOS:
        raise UserError(f"netduel has a scenario named {name}. Choose another name.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already holds something. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    for part in ("for-both", "in-python" if python else "in-cpp"):
        for template in filter(Path.is_file, (_TEMPLATES / part).iterdir()):
            text = template.read_text(encoding="utf-8").replace("my_scenario", name)
            text = text.replace('"CMakeLists.txt"', '"main.py"') if python else text
            (folder / template.name).write_text(text, encoding="utf-8")
