import ast
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import netduel
from netduel import registry

ROOT = Path(__file__).parents[1]


def test_the_generated_pages_are_current():
    pages = runpy.run_path(ROOT / "scripts/write_reference.py")["pages"]()
    assert [path.name for path, text in pages.items() if path.read_text() != text] == []


def test_the_reference_has_every_attribute_and_trace_source():
    sources = "".join(file.read_text() for file in ROOT.glob("ns3_scenarios/models/*/*.cc"))
    declared = re.findall(r'\.Add(?:Attribute|TraceSource)\(\s*"(\w+)"', sources)
    listed = re.findall(r"(?m)^\| `(\w+)`", (ROOT / "docs/reference/models.md").read_text())
    assert sorted(listed) == sorted(declared)


def test_the_reference_has_every_name_that_is_exported_or_that_an_example_imports():
    listed = re.findall(r"(?m)^::: .*\.(\w+)$", (ROOT / "docs/reference/python.md").read_text())
    files = [*ROOT.glob("examples/**/*.py"), *ROOT.glob("netduel/templates/**/*.py")]
    imported = {
        name.name
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("netduel")
        for name in node.names
    }
    assert imported and {*netduel.__all__, *imported} - {*listed} == set()


def test_each_message_of_the_page_on_errors_is_in_the_source():
    quoted = re.findall(r"(?m)^\| `(.*?)` \|", (ROOT / "docs/errors.md").read_text())
    files = [*ROOT.glob("netduel/**/*.py"), *ROOT.glob("bridge/**/*.py")]
    source = "".join(file.read_text() for file in files)
    assert quoted and [message for message in quoted if message not in source] == []


@pytest.mark.long
def test_the_tutorial_works_at_short_lengths(cli, tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    short = page.replace("8000", "300").replace("1000", "100").replace("seeds = 5", "seeds = 2")
    short = short.replace(
        "--quick --out", "--quick --seeds 2 --steps 300 --attack-steps 300 --eval-steps 100 --out"
    )
    for name, text in re.findall(r"Save it as `(.*?)`:\n\n```\w+\n(.*?)```", short, re.S):
        (tmp_path / name).write_text(text)
    lines = "".join(re.findall(r"```sh\n(.*?)```", short, re.S)).splitlines()
    assert len(lines) == 7
    for line in lines:
        done = cli(*shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
    named = re.findall(r"`(runs/\S+\.html)`", page)
    named += [f"runs/compare/{name}" for name in re.findall(r"`((?:figures|tables)/\S+)`", page)]
    assert len(named) == 5 and all((tmp_path / name).is_file() for name in named)


@pytest.mark.parametrize("folder", ["scenarios", "papers"])
def test_each_scenarios_pages_have_the_same_sections(folder):
    pages = [ROOT / f"docs/{folder}/{name}.md" for name in registry.SCENARIOS]
    sections = {tuple(re.findall(r"(?m)^## (.*)", page.read_text())) for page in pages}
    assert len(sections) == 1 and len(*sections) > 3


@pytest.mark.long
def test_the_readmes_commands_work_at_short_lengths(cli, tmp_path, monkeypatch):
    short = {
        "run": "--steps 300 --eval-steps 100",
        "duel": "--seeds 2 --steps 300 --attack-steps 300 --eval-steps 100",
    }
    use = (ROOT / "README.md").read_text().partition("## Use")[2]
    commands, program = re.findall(r"```\w*\n(.*?)```", use, re.S)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for line in commands.splitlines()[1:]:
        _, name, *words = shlex.split(line, comments=True)
        done = cli(name, *words, *short.get(name, "").split())
        assert done.returncode == 0, done.stderr
    monkeypatch.chdir(tmp_path)
    exec(program, names := {})
    names["env"].close()
    assert len(names["runs"]) == 3 and len(names["packets"]) > 300
