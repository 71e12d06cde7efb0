"""Writes the pages of docs/reference that follow from the code. `make docs` runs it."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import typer

from netduel import registry
from netduel.cli import app
from netduel.cli.listing import parameter_rows
from netduel.experiments.loading import load_algorithm

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- `make docs` writes this page from the code. -->"
FIELDS = ["Name", "Default", "Range", "Meaning"]
_TEXT = r'((?:\s*"(?:[^"\\]|\\.)*")+)'
_TRACE_SOURCE = re.compile(rf'\.AddTraceSource\(\s*"(\w+)",{_TEXT}')
_ATTRIBUTE = re.compile(
    rf'\.AddAttribute\(\s*"(\w+)",{_TEXT},\s*\w+Value\((.*?)\),\s*Make\w+Accessor', re.S
)
_CLASS = re.compile(
    r"^(/\*\*(?:(?!\*/).)*\*/\n|(?:///[^\n]*\n)+)(?:class|struct) (\w+)", re.S | re.M
)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """A Markdown table whose first column is code, or nothing if there are no rows."""
    if lines := [[f"`{name}`", *rest] for name, *rest in rows]:
        lines = [[*header], ["---"] * len(header), *lines]
        cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
        yield "\n".join(f"| {' | '.join(line)} |" for line in cells)


def fields(model: type, chosen: dict | None = None) -> Iterator[str]:
    rows = parameter_rows(model, chosen)
    yield from table(FIELDS, ((name, f"`{default}`", *rest) for name, default, *rest in rows))


def commands() -> Iterator[str]:
    yield "# Commands"
    yield "`netduel COMMAND --help` prints the same text."
    for name, command in typer.main.get_command(app).commands.items():
        context = command.context_class(command, info_name=f"netduel {name}")
        usage = command.get_usage(context).removeprefix("Usage: ")
        yield f"## {name}\n\n```\n{usage}\n```\n\n{inspect.cleandoc(command.help)}"
        records = filter(None, (param.get_help_record(context) for param in command.params))
        yield from table(["Argument", "Meaning"], records)


def scenarios() -> Iterator[str]:
    yield "# Parameters and metrics"
    yield (
        "Set a parameter with `--set NAME=VALUE`. `netduel list SCENARIO` prints them too. "
        "A metric describes a whole phase, and a series has a value at each step."
    )
    for name in registry.SCENARIOS:
        kind = registry.scenario(name)
        yield f"## {name}\n\n{inspect.getdoc(kind)}"
        yield f"[The scenario's page](../scenarios/{name}.md) explains the model."
        yield f"### Parameters of {name}"
        yield from fields(kind.Params)
        yield f"### Metrics and series of {name}"
        rows = (
            (key, measure.label, measure.better or "") for key, measure in kind.measures.items()
        )
        yield from table(["Name", "Meaning", "Better for the defender"], rows)


def agents() -> Iterator[str]:
    yield "# Agents"
    yield (
        "Choose an agent with `--agent NAME` or `--attacker NAME`. Each is an algorithm with "
        "settings for its scenario, or a behaviour inside the simulator. `netduel list NAME` "
        "prints the settings that an agent has in each scenario."
    )
    algorithms = {}
    for scenario in registry.SCENARIOS:
        rows = []
        for name, preset in registry.presets(scenario).items():
            for own in filter(None, (preset, preset.as_attacker)):
                kind = load_algorithm(own.algorithm)[0] if own.algorithm else None
                plays = ", ".join(own.roles) if own is preset else "attacker"
                rows.append((name, plays, own.summary, f"`{own.algorithm}`" if kind else ""))
                algorithms[own.algorithm or ""] = kind
        yield f"## Agents in {scenario}"
        yield from table(["Name", "Plays", "What it is", "Algorithm"], rows)
    yield "## Algorithms"
    yield (
        "`module:Class` lies in `netduel.py_agents.module`. Change a setting with "
        "`--set agent.NAME=VALUE`. An agent's own value takes the place of the default."
    )
    for name, kind in sorted(algorithms.items()):
        if kind:
            yield f"### {name}\n\n{inspect.getdoc(kind)}"
            yield from fields(kind.Settings)


def _joined(literals: str) -> str:
    return "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', literals))


def _prose(comment: str) -> str:
    text = re.sub(r"(?m)^(/\*\*|///| \*/| \*) ?| \*/$", "", comment)
    return text.replace("@code", "```cpp").replace("@endcode", "```").strip()


def models() -> Iterator[str]:
    yield "# C++ models"
    yield (
        "These are ordinary ns-3 classes, which [your own scenario](../own-scenario.md) can use. "
        "Change an attribute of a run with `--set ns3::Class::Attribute=VALUE`. A class also has "
        "the attributes and the trace sources of its base class."
    )
    for folder in sorted(path for path in ROOT.glob("ns3_scenarios/models/*") if path.is_dir()):
        yield f"## {folder.name}"
        sources = "".join(file.read_text() for file in sorted(folder.glob("*.cc")))
        types = dict(re.findall(r'TypeId\(\s*"ns3::(\w+)"\)(.*?)return tid;', sources, re.S))
        for header in sorted(folder.glob("*.h")):
            for comment, name in _CLASS.findall(header.read_text()):
                yield f'### {name}\n\n`#include "{header.relative_to(ROOT)}"`\n\n{_prose(comment)}'
                attributes = (
                    (key, f"`{value}`" if value else "", _joined(text))
                    for key, text, value in _ATTRIBUTE.findall(types.get(name, ""))
                )
                yield from table(["Attribute", "Default", "Meaning"], attributes)
                traces = _TRACE_SOURCE.findall(types.get(name, ""))
                yield from table(["Trace source", "Meaning"], ((k, _joined(t)) for k, t in traces))


def pages() -> dict[Path, str]:
    """The text of each generated page."""
    return {
        ROOT / f"docs/reference/{page.__name__}.md": "\n\n".join([*page(), NOTICE]) + "\n"
        for page in (commands, scenarios, agents, models)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
