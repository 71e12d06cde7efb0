"""The user's files behind a campaign or a duel, of which its folder keeps copies for a rerun."""

import os
from collections.abc import Iterable
from pathlib import Path

from netduel.experiments.campaign.plan import FILE, INPUTS
from netduel.experiments.config import RunConfig
from netduel.staging import replace_file
from netduel.user_files import Locate


def beside(file: Path) -> Locate:
    return lambda written: (file.parent / Path(written).expanduser()).resolve()


class Inputs:
    """The TOML text, and the files that it has named so far."""

    def __init__(self, text: str, locate: Locate) -> None:
        self._text, self._locate = text, locate
        self._written: dict[str, Path] = {}

    def locate(self, written: str) -> Path:
        return self._written.setdefault(written, self._locate(written))

    def keep(self, out: Path, configs: Iterable[RunConfig]) -> dict[str, str]:
        """Returns where each path that the text names now lies."""
        replace_file(out / FILE, self._text.encode())
        if not (files := {Path(path) for config in configs for path, _ in config.files.values()}):
            return {}
        root = os.path.commonpath([file.parent for file in files])
        copies = {file: Path(INPUTS, file.relative_to(root)) for file in files}
        for file, copy in copies.items():
            (out / copy).parent.mkdir(parents=True, exist_ok=True)
            mode = file.stat().st_mode
            replace_file(out / copy, file.read_bytes())
            (out / copy).chmod((out / copy).stat().st_mode | mode & 0o111)
        return {name: str(copies[file]) for name, file in self._written.items() if file in copies}
