"""Writes the SHA-256 of each source that each built-in program uses: list_sources.py OUT

A program uses its own folder, the headers that it reaches, and the whole folder of each model that
it includes or names by its TypeId.
"""

import hashlib
import json
import re
import sys
from pathlib import Path


def cpp_files(folder: Path) -> list[Path]:
    return [*folder.glob("*.h"), *folder.glob("*.cc")]


def sources_by_program(root: Path) -> dict[str, dict[str, str]]:
    models = root / "ns3_scenarios" / "models"
    defined_in = {
        name: file
        for file in models.glob("*/*.cc")
        for name in re.findall(rb'TypeId\(\s*"(ns3::\w+)', file.read_bytes())
    }

    def used_by(file: Path) -> list[Path]:
        text = file.read_bytes()
        included = [name.decode() for name in re.findall(rb'#include "(.+?)"', text)]
        used = [folder / name for name in included for folder in (root, file.parent)]
        used += [
            defined_in[name] for name in re.findall(rb'"(ns3::\w+)', text) if name in defined_in
        ]
        return used + (cpp_files(file.parent) if file.parent.parent == models else [])

    programs = {}
    for main in sorted(root.glob("ns3_scenarios/*/main.cc")):
        found = cpp_files(main.parent)
        for file in found:
            found += {used.resolve() for used in used_by(file) if used.is_file()} - {*found}
        programs[main.parent.name] = {
            str(file.relative_to(root)): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in sorted(found)
        }
    return programs


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(
        json.dumps(sources_by_program(Path(__file__).resolve().parents[1]))
    )
