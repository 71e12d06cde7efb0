"""The wheel, installed where the checkout cannot be seen, and the projects of `netduel new`."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

import netduel

CHECKOUT = Path(__file__).parents[1]


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a line in an environment that has the wheel, and links to this one's other packages."""
    home = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-index"]
    # The development build's folder, so that nothing is compiled again.
    reuse = ["--no-build-isolation", "--config-settings=build-dir=build"]
    run([*pip, "wheel", *offline, *reuse, "--wheel-dir", home, CHECKOUT])
    venv.create(home / "env", symlinks=True)
    (packages,) = home.glob("env/lib/*/site-packages")
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if "netduel" not in package.name and package.name != "__pycache__":
            (packages / package.name).symlink_to(package)
    shutil.rmtree(home / "env" / "include")
    (home / "env" / "include").symlink_to(Path(sys.prefix, "include"))  # cppyy's own headers
    python = home / "env" / "bin" / "python"
    run([*pip, "--python", python, "install", *offline, "--no-compile", *home.glob("*.whl")])
    path = [str(python.parent), *os.environ["PATH"].split(":")]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env["PATH"] = ":".join(part for part in path if CHECKOUT not in Path(part).parents)
    env["XDG_CACHE_HOME"] = str(home / "cache")

    def shell(line, folder):
        return run(line, shell=True, cwd=folder, env=env)

    seen = shell("python -c 'import netduel, sys; print(netduel.__file__, *sys.path)'", home)
    assert seen.startswith(str(packages)) and str(CHECKOUT) not in seen
    return shell


def follow_readme(shell, folder, *options):
    shell(" ".join(["netduel new", folder.name, *options]), folder.parent)
    readme = (folder / "README.md").read_text()
    for block in re.findall(r"^```\n(.*?)^```", readme, re.M | re.S):
        for line in block.splitlines():
            shell(line, folder)
    report = folder / re.search(r"open `(.*?)`", readme)[1]
    assert "Delivery rate" in report.read_text()
    assert list(report.parent.glob("figures/*.png"))
    # With --pcap, the packets' fates add up to the headline.
    first = folder / "runs" / "first"
    fates = pd.read_parquet(first / "packets.parquet").query("phase == 'eval'").fate
    assert (fates == "delivered").mean() == netduel.load_runs(first).delivery_rate[0]
    assert netduel.read_trace(first / "eval.pcap").size
    lost = pd.read_parquet(first.parent / "data/all/features.parquet").lost
    assert lost.sum() == (fates == "lost").sum() and len(lost) == len(fates) / 20


def test_files_in_the_current_folder_do_not_stand_in_for_libraries(shell, tmp_path):
    """A clone, after `pip install .`, is such a folder."""
    (tmp_path / "netduel").mkdir()
    for name in ("netduel/__init__.py", "random.py", "numpy.py"):
        (tmp_path / name).write_text("raise SystemExit('This file was imported.')")
    grid = 'scenario = "jamming"\nagents = ["random"]\nseeds = 2\neval_steps = 9\nsteps = 0'
    (tmp_path / "grid.toml").write_text(grid)
    shell("netduel campaign grid.toml --out runs", tmp_path)
    assert [*netduel.load_runs(tmp_path / "runs").status] == ["ok", "ok"]


def test_a_project_can_use_lte(shell, tmp_path):
    shell("netduel new cells", tmp_path)
    main = tmp_path / "cells" / "main.cc"
    helper = "ns3::CreateObject<ns3::LteHelper>()->Initialize();\n    Simulator::Destroy();"
    changed = main.read_text().replace("Simulator::Destroy();", helper)
    assert "LteHelper" in changed
    main.write_text('#include "ns3/lte-helper.h"\n' + changed)
    shell("netduel run ./cells --agent random --eval-steps 5 --out out", tmp_path)


def test_a_wifi_project_has_ip_traffic_and_a_jammer_that_an_agent_can_play(shell, tmp_path):
    shell("netduel new cell --wifi", tmp_path)
    short = "netduel run ./cell --agent random --steps 0 --eval-steps 30"
    shell(f"{short} --set jammer_budget_mw=0 --pcap --out runs/free", tmp_path)
    shell(f"{short} --attacker random --set jammer_budget_mw=300 --out runs/jammed", tmp_path)
    free, jammed = netduel.load_runs(tmp_path / "runs").goodput_mbps
    assert jammed < 0.9 * free
    fates = pd.read_parquet(tmp_path / "runs" / "free" / "packets.parquet").fate
    assert (fates == "delivered").sum() * 1400 * 8e-6 / 1.5 == pytest.approx(free)
    shell("netduel dataset runs --out data", tmp_path)
    busy = pd.read_parquet(tmp_path / "data/all/features.parquet").busy
    means = busy.groupby(pd.read_parquet(tmp_path / "data/all/labels.parquet").label).mean()
    assert means["jammed"] == pytest.approx(300 / 316, abs=0.05)  # the budget over 25 dBm
    assert means["normal"] < 0.2


def test_three_lines_add_a_black_hole_to_a_plain_aodv_program(shell, tmp_path):
    shell("netduel new mine", tmp_path)
    for name in ("main.cc", "scenario.py"):
        shutil.copy(CHECKOUT / "examples/black_hole" / name, tmp_path / "mine")
    for strength in (0, 1):
        shell(f"netduel run ./mine --set strength={strength} --out runs/{strength}", tmp_path)
    honest, attacked = netduel.load_runs(tmp_path / "runs").delivery_ratio
    assert honest > 0.95 and attacked < 0.2


def test_both_kinds_of_project_run_through_to_a_report(shell, tmp_path):
    follow_readme(shell, tmp_path / "compiled")
    follow_readme(shell, tmp_path / "scripted", "--python")

    report = (tmp_path / "scripted" / "runs" / "first" / "report.html").read_text()
    assert f"netduel run {tmp_path}/scripted/scenario.py:SCENARIO" in report
    compared = tmp_path / "compiled" / "runs" / "compared"
    rates = netduel.load_runs(compared).groupby("agent", observed=True).delivery_rate.mean()
    assert rates["random"] == pytest.approx(0.5, abs=0.05)  # two channels of four are jammed
    assert rates["dqn"] > 0.95
    duel = json.loads((compared.parent / "duel" / "duel.json").read_text())
    learner, safe = duel["defenders"]
    assert learner["scripted"]["mean"] > 0.95 and learner["worst"]["mean"] < 0.2
    assert learner["deployed"] == "online" and safe["defender"] == "random"
    entry = json.loads((compared.parent / "bench" / "bench.json").read_text())["tasks"]["sweep"]
    assert entry["floor"] == pytest.approx(0.5, abs=0.1) and 0 < entry["position"] <= 1
    # The two programs are one scenario, down to every step of the same agent's training.
    compiled, scripted = (
        netduel.load_steps(folder).delivered.tolist()
        for folder in (compared / "dqn" / "seed-1", tmp_path / "scripted" / "runs" / "first")
    )
    assert compiled == scripted
