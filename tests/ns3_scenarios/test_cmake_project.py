"""A user's C++ scenario is always built from the files as they are. It needs no ns-3 here."""

import os
import shutil

import pytest

from netduel.experiments.plans import rerun
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.runner import run_plan
from netduel.external.paths import beside
from netduel.interface import UserError

FILES = {
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.24)
project(mine LANGUAGES CXX)
find_package(netduel REQUIRED)
add_executable(scenario main.cc play.cc)
target_compile_definitions(scenario PRIVATE HUNDREDS=100)
target_compile_options(scenario PRIVATE -O0)
target_link_libraries(scenario PRIVATE netduel::bridge)
""",
    "main.cc": """
#include "../shared files/tens.h"
void Play(int);
int main() { Play(HUNDREDS + TENS + 1); }
""",
    "../shared files/tens.h": "#define TENS 10\n",
    "play.cc": """
#include "bridge/bridge.h"
void Play(int value)
{
    netduel::Link link;
    link.AddSeries("time_s");
    auto clock = link.AddSeries("clock"), shown = link.AddSeries("value");
    link.Open();
    *clock = 1;
    *shown = value;
    link.Finish();
}
""",
    "scenario.py": """
from gymnasium import spaces
import netduel

class SCENARIO(netduel.Scenario):
    name, version, unit, steps, eval_steps = "mine", 1, "steps", 0, 1
    program, Params, write = "CMakeLists.txt", netduel.Settings, None
    headline = curves = ("value",)
    labels = {"value": "Value"}

    def roles(self):
        return {"defender": netduel.Role(1, spaces.Discrete(1), spaces.Discrete(1))}

    def read(self, message, last):
        return {}, {}

    def metrics(self, series, totals):
        return {"value": series["value"][0]}
""",
}
GRID = 'scenario = "./mine"\nagents = ["random"]\nseeds = 1\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("mine", "shared files"):
        (tmp_path / name).mkdir()
    for name, text in FILES.items():
        (tmp_path / "mine" / name).write_text(text)
    return tmp_path / "mine"


def edit(file, old, new):
    """As when a backup is moved into place, which make alone would overlook."""
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, (1e9, 1e9))


def test_every_edit_reaches_the_results(play, tmp_path, folder):
    def value():
        return play(str(folder), None)[1]["metrics"]["eval"]["value"]

    assert value() == 111
    (untouched,) = tmp_path.rglob("play.cc.o")
    compiled = untouched.stat().st_mtime_ns
    (folder / "main.cc").write_text(FILES["main.cc"].replace("+ 1", "+ 4"))
    assert value() == 114 and untouched.stat().st_mtime_ns == compiled
    edit(folder / "main.cc", "+ 4", "+ 2")
    assert value() == 112
    edit(tmp_path / "shared files" / "tens.h", "10", "20")
    assert value() == 122
    edit(folder / "main.cc", "+ 2", "+ three")
    for _ in range(2):  # the old program must not stand in the second time either
        with pytest.raises(UserError, match=r"main\.cc:4:.*three"):
            value()
    edit(folder / "main.cc", "three", "3")
    assert value() == 123
    (folder / "play.cc").rename(folder / "other.cc")
    edit(folder / "CMakeLists.txt", "play.cc", "other.cc")
    assert value() == 123
    (folder / "other.cc").rename(folder / "play.cc")
    edit(folder / "CMakeLists.txt", "other.cc", "play.cc")
    edit(folder / "CMakeLists.txt", "=100", "=200")
    assert value() == 223
    assert {file.name for file in folder.iterdir()} == FILES.keys() - {"../shared files/tens.h"}


def test_a_campaign_keeps_all_that_the_build_read(cli, tmp_path, folder):
    (tmp_path / "grid.toml").write_text(GRID)
    assert cli("campaign", "grid.toml", "--out", "out").returncode == 0
    edit(folder / "main.cc", "+ 1", "+ 2")
    with pytest.raises(UserError, match=r"scenario's main\.cc has changed"):
        run_plan(Campaign(GRID, beside(tmp_path / "grid.toml")), tmp_path / "out")
    for name in ("mine", "shared files"):
        shutil.rmtree(tmp_path / name)
    assert cli("rerun", "out", "--out", "again").returncode == 0
    assert rerun.compare(tmp_path / "out", tmp_path / "again") == (1, {}, [])
