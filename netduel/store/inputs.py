"""A campaign's copies of the user's files, from which `netduel rerun` computes it again.

A copy lies under its original's whole path, so that the copies can reach each other as before.
"""

import json
import os
import shutil
from pathlib import Path

from netduel.interface import UserError
from netduel.store.digests import digest_of
from netduel.store.files import INPUTS, RESULT
from netduel.store.spec import IN_WORKING_FOLDER, RunSpec, Training
from netduel.store.staging import replacing, write_json

LARGEST_COPY = 256 * 2**20
"""In bytes. A larger file that no parameter or setting names is linked to, as ns-3 itself is."""


def copy_of(folder: Path, original: Path) -> Path:
    """Where the campaign in `folder` keeps this file."""
    inputs = folder.resolve() / INPUTS
    return original if original.is_relative_to(inputs) else inputs / original.relative_to("/")


def present_path(name: str, spec: RunSpec, part: str) -> Path:
    """Where the file that a part's code calls `name` lies now, for a run like `spec`."""
    if name.startswith(IN_WORKING_FOLDER):
        start, name = Path.cwd(), name.removeprefix(IN_WORKING_FOLDER)
    else:
        own = spec.user_file(part)
        start = own.parent if own else Path("/")
    return Path(os.path.normpath(start / name))


def keep_inputs(folder: Path, spec: RunSpec) -> None:
    """Copies all of a run's files, and refuses if one is no longer what the run read."""
    for path, digest in spec.files.items():
        _keep(folder, Path(path), digest, may_link=False)
    for code in spec.code.values():
        for file in code.files.values():
            _keep(folder, Path(file.path), file.digest, may_link=True)
    _keep_imports(folder, spec)


def keep_agent(folder: Path, trained: Training) -> None:
    """Copies a trained agent that a run starts from, with the record of its run."""
    file = Path(str(trained.file))
    _keep(folder, file, str(trained.digest), may_link=False)
    _keep(folder, file.with_name(RESULT), str(digest_of(file.with_name(RESULT))), may_link=False)


def _keep(folder: Path, original: Path, digest: str, may_link: bool) -> None:
    copy = copy_of(folder, original)
    if digest_of(copy) == digest:
        return
    changed = UserError(f"{original} changed while the campaign was running.")
    if not original.is_file():
        raise changed
    copy.parent.mkdir(parents=True, exist_ok=True)
    with replacing(copy) as staging:
        if may_link and (original.stat().st_size > LARGEST_COPY or "libns3" in original.name):
            staging.symlink_to(original)
        else:
            staging.touch(0o600)  # a private file stays private
            shutil.copy(original, staging)
        if digest_of(staging) != digest:
            raise changed


def _imports_file(own: Path) -> Path:
    return own.with_name(f".{own.name}.imports.json")


def read_imports(own: Path) -> dict[str, Path]:
    """For the copy of a user's file: the folder that holds each package that it imported."""
    file = _imports_file(own)
    listed = json.loads(file.read_bytes()) if file.is_file() else {}
    return {name: (own.parent / place).resolve() for name, place in listed.items()}


def _keep_imports(folder: Path, spec: RunSpec) -> None:
    """Notes where the copied modules lie, since `sys.path` may name only their originals."""
    for part, code in spec.code.items():
        if not (own := spec.user_file(part)):
            continue
        copy = copy_of(folder, own)
        known = {name: os.path.relpath(p, copy.parent) for name, p in read_imports(copy).items()}
        found = {}
        for file in code.files.values():
            path, names = Path(file.path), (file.module or "").split(".")
            if file.module and names[0] in (*path.parts, path.name.partition(".")[0]):
                root = path.parents[len(names) - (path.name.partition(".")[0] != "__init__")]
                found[names[0]] = os.path.relpath(copy_of(folder, root), copy.parent)
        if known | found != known:
            write_json(_imports_file(copy), known | found)
