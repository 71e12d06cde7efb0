"""Records the code behind a run, and tells whether that code has changed since."""

import dataclasses
import functools
import os
import platform
from collections.abc import Collection, Iterable, Mapping
from importlib import metadata
from pathlib import Path

from netduel import installed
from netduel.experiments import installed_code
from netduel.experiments.loading import LoadedScenario
from netduel.external import programs
from netduel.external.paths import cache_folder, is_in_site_packages, is_installed
from netduel.external.usage import Usage, Use
from netduel.ns3_scenarios.runtime.program_simulation import ProgramSimulation
from netduel.store.digests import after_change, digest_of
from netduel.store.identity import contents
from netduel.store.inputs import present_path
from netduel.store.spec import IN_WORKING_FOLDER, SCENARIO, Code, RunSpec, UserFile


@functools.cache
def versions() -> dict[str, str]:
    """The versions of netduel, ns-3, torch, NumPy and Python."""
    packages = {name: metadata.version(name) for name in ("netduel", "ns3", "torch", "numpy")}
    return packages | {"python": platform.python_version()}


def agent_code(kind: type, usage: Usage, own: Path | None, named: Collection[str]) -> Code:
    """The code of an agent.

    `own` is the user's file that holds its class, and `named` are the run's input files.
    """
    return _code(installed_code.files_of_classes(kind), usage, own, named)


def scenario_code(scenario: LoadedScenario, usage: Usage, named: Collection[str]) -> Code:
    """The code of a scenario: its description, what simulates it, and the loop."""
    kind, more = scenario.kind, installed_code.of_the_loop()
    if name := programs.built_in_program(kind):
        more |= installed_code.of_program(name)
    elif programs.own_program(kind):
        more |= installed_code.of_headers()
    files = installed_code.files_of_classes(kind, kind.simulation_class or ProgramSimulation)
    code = _code(files, usage, scenario.user_file, named)
    return Code(code.installed | more, code.files)


def _code(ours: Iterable[Path], usage: Usage, own: Path | None, named: Collection[str]) -> Code:
    uses = [use for use in usage.files.values() if use.module or use.path not in named]
    modules = [Path(use.path) for use in uses if use.path.endswith(".py")]
    files = {_name(use, own): UserFile(use.path, use.digest, use.module) for use in uses}
    return Code(installed_code.used_by(ours, modules), dict(sorted(files.items())))


def _name(use: Use, own: Path | None) -> str:
    if use.as_written:
        return IN_WORKING_FOLDER + use.as_written
    return os.path.relpath(use.path, own.parent) if own else use.path


def add_libraries(loaded: Collection[str], usage: Usage) -> dict[str, str]:
    """Adds the user's executables and libraries to `usage`, and returns the installed ones.

    The system's libraries do not count, unless they are ns-3's.
    """
    ours = [Path(file) for file in loaded if Path(file).is_relative_to(installed.ROOT.resolve())]
    found = installed_code.of_files(
        installed.ROOT / f.relative_to(installed.ROOT.resolve()) for f in ours
    )
    for file in loaded:
        is_ns3 = Path(file).name.startswith("libns3")
        if is_ns3 and is_in_site_packages(file):
            found |= installed_code.states(["ns3"])
        elif (is_ns3 or not is_installed(file)) and not file.startswith(f"{cache_folder()}/"):
            path = file.removesuffix(" (deleted)")  # it was rebuilt after the program began
            if digest := digest_of(path):
                usage.add(Use(path, digest if path == file else after_change(digest, None)))
    return found


def versions_that_ran(code: Code) -> dict[str, str]:
    """The packages' versions, with the ns-3 that the scenario really loaded, if any."""
    names = [Path(name).name for name in code.files]
    core = next((name for name in names if name.startswith("libns3") and "-core" in name), None)
    others = {name: version for name, version in versions().items() if name != "ns3"}
    ns3 = core or code.installed.get("ns3")
    return others | ({"ns3": ns3} if ns3 else {})


def completed(spec: RunSpec, usages: Mapping[str, Usage], loaded: Mapping[str, str]) -> RunSpec:
    """The run with all the code and files that it has used.

    `loaded` is what `add_libraries` returned.
    """
    code = {}
    for part, planned in spec.code.items():
        used = _code([], usages[part], spec.user_file(part), spec.files)
        files = dict(planned.files)
        for name, file in used.files.items():
            before = files[name].digest if name in files else file.digest
            files[name] = dataclasses.replace(file, digest=after_change(before, file.digest))
        more = loaded if part == SCENARIO else {}
        code[part] = Code({**used.installed, **more, **planned.installed}, files)
    # A program reads these anew in each episode, where nothing can watch it.
    named = {path: after_change(digest, digest_of(path)) for path, digest in spec.files.items()}
    return dataclasses.replace(spec, code=code, files=named)


def edited_files(spec: RunSpec) -> list[str]:
    """The files that have changed since the run was resolved."""
    edited = [path for path, digest in spec.files.items() if digest_of(path) != digest]
    for code in spec.code.values():
        edited += [file.path for file in code.files.values() if digest_of(file.path) != file.digest]
        edited += [
            name
            for name, _ in code.installed.items() - installed_code.states(code.installed).items()
        ]
    return edited


def where_now(old: RunSpec, new: RunSpec) -> RunSpec:
    """A stored run, with the present paths of its files, for a run like `new`."""
    code = {}
    for part, own in old.code.items():
        files = {}
        for name, file in own.files.items():
            path = present_path(name, new, part) if part in new.code else Path(file.path)
            moved = path.exists() or name.startswith(IN_WORKING_FOLDER)
            files[name] = dataclasses.replace(file, path=str(path)) if moved else file
        code[part] = Code(own.installed, files)
    return dataclasses.replace(new, code=code)


def code_changes(old: RunSpec, new: RunSpec) -> list[str]:
    """How the code behind a stored run differs from what would compute `new`, in words."""
    said = []
    for part, code in where_now(old, new).code.items():
        before = contents(code)
        now = {name: (digest_of(file.path) or "")[:12] for name, file in code.files.items()}
        now |= installed_code.states(code.installed)
        if not old.release:  # which recorded only some of the user's files
            now |= contents(new.code.get(part, Code()))
        for name in {**before, **now}:
            then, present = before.get(name), now.get(name)
            if then != present:
                how = "is new" if not then else "is missing" if not present else "has changed"
                is_library = name in code.installed and "/" not in name and present
                said.append(
                    f"the {part}'s {name} " + (f"was {then}, now {present}" if is_library else how)
                )
    return said
