import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from scipy import stats

import netduel
from netduel.analysis import figures, tables
from netduel.analysis.report.page import write_report
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.runner import run_plan
from netduel.external.paths import beside
from netduel.interface import UserError

ODD = "<b>=1+1 & 5%_x"
CAMPAIGN = f"""
scenario = "jamming"
agents = ["{ODD}", "=$\\\\oops$", "oracle"]
seeds = 3
steps = 100
eval_steps = 100
sweep.users = [2, 3]
agent."{ODD}".use = "random"
agent."=$\\\\oops$".use = "follow"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    run_plan(Campaign(CAMPAIGN, beside(out)), out)
    broken = out / "users=3/oracle/seed-2"
    record = json.loads((broken / "run.json").read_text())
    del record["metrics"]
    (broken / "run.json").unlink()
    (broken / "failure.json").write_text(json.dumps(record | {"cause": "<script>it broke"}))
    write_report(sections_for(collect([out])), out)
    return out


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_stands_alone_and_shows_names_as_text(folder):
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    problems, requests = [], []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        cells, text = page.locator("td").all_inner_texts(), page.inner_text("body")
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        browser.close()
    assert not problems
    assert [url for url in requests if not url.startswith("data:")] == [
        (folder / "report.html").as_uri()
    ]
    assert {ODD, "<script>it broke", "oracle (upper bound)"} <= set(cells)
    assert len(widths) == 3 and all(widths) and f"netduel rerun {folder}" in text


def test_tables_hold_the_right_numbers_and_keep_names_as_text(folder):
    with (folder / "tables/jamming-comparison.csv").open() as file:
        table = list(csv.DictReader(file))
    assert [row["agent"] for row in table[:2]] == [ODD, r"'=$\oops$"]
    assert [(row["runs"], row["failed"]) for row in table[-2:]] == [("3", "0"), ("2", "1")]
    runs = netduel.load_runs(folder)
    values = runs.success_rate[(runs.agent == ODD) & (runs.users == 2)]
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert [float(table[0][f"success_rate_{end}"]) for end in ("low", "high")] == pytest.approx(
        interval
    )
    assert pd.read_csv(folder / "tables/jamming-differences.csv").failed.sum() == 2
    latex = (folder / "tables/jamming-comparison.tex").read_text()
    assert r"\textless{}b\textgreater{}=1+1 \& 5\%\_x" in latex
    assert r"=\$\textbackslash{}oops\$" in latex


def test_figures_fit_a_page_and_embed_truetype(folder):
    for picture in (folder / "figures").glob("*.png"):
        pdf = picture.with_suffix(".pdf").read_bytes()
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf
        assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) <= 7 * 72


def test_an_agent_keeps_its_look_in_any_selection(folder):
    runs = netduel.load_runs(folder)
    looks = []
    for rows in (runs, runs[runs.agent == "oracle"]):
        ax = figures.plot_sweep(rows, "users", "success_rate", figures.new_figure()[1])
        looks.append([(line.get_color(), line.get_marker()) for line in ax.lines])
    assert looks[0][2:] == looks[1] and len({marker for _, marker in looks[0]}) == 3


def test_a_part_of_a_campaign_keeps_its_failures(folder):
    assert netduel.load_runs(folder / "users=3/oracle").status.tolist() == ["ok", "failed", "ok"]


def test_curves_are_the_steps_in_bins(folder):
    cell = folder / "users=2"
    curves, steps = netduel.load_curves(cell), netduel.load_steps(cell)
    assert sorted(curves.success) == sorted(steps.success[steps.phase == "train"])


def test_loading_runs_imports_neither_torch_nor_ns3(folder):
    code = f"import netduel, sys; netduel.load_runs('{folder}'); netduel.load_steps('{folder}'); "
    code += "assert not {'torch', 'ns', 'netduel._bridge'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_unlike_runs_are_kept_apart_and_repeats_count_once(play, tmp_path):
    for seed, values in [(1, {}), (1, {}), (2, {}), (3, {"agent.hidden": 8}), (4, {"jammed": 1})]:
        play("jamming", "dqn", 100, 5, seed, **values)
    table = sections_for(collect([tmp_path]))[0].tables[0].frame
    assert [row[:3] for row in tables.as_text(table)] == [
        ["jammed=2", "dqn (hidden=32)", "2"],
        ["jammed=2", "dqn (hidden=8)", "1"],
        ["jammed=1", "dqn", "1"],
    ]


def test_a_single_runs_report_gives_its_command_and_spares_the_users_files(play, cli, tmp_path):
    out, record = play("jamming", "follow", 20, 20, 5, users=3, fading_m=1)
    sections = sections_for(collect([out]))
    assert cli(*shlex.split(sections[-1].commands[0])[1:]).returncode == 0
    assert json.loads((tmp_path / "NEW/run.json").read_text())["metrics"] == record["metrics"]

    (out / "report.html").write_text("mine")
    with pytest.raises(UserError, match="is not from a report"):
        write_report(sections, out)
    (out / "report.html").unlink()
    (out / "figures").mkdir()
    (out / "figures/mine.png").write_text("mine")
    for _ in range(2):
        assert "one seed, no interval" in write_report(sections, out).read_text()
    assert (out / "figures/mine.png").read_text() == "mine"


def test_a_repeat_needs_equal_results_and_is_named(play, table, cli, tmp_path):
    first, again, third = (play("jamming", "random", 0, 50)[0] for _ in range(3))
    record = json.loads((third / "run.json").read_text())
    rate = record["metrics"]["eval"]["success_rate"]
    record["metrics"]["eval"]["success_rate"] = 0  # as another processor might have it
    (third / "run.json").write_text(json.dumps(record))
    (row,) = table(tmp_path)
    assert (row["runs"], row["replications"], row["success_rate"].mean) == (2, 1, rate / 2)
    with pytest.warns(UserWarning, match=f"{again}: It repeats {first}"):
        assert len(netduel.load_runs(tmp_path)) == 2
    assert "Left out run-1: It repeats run-0" in cli("report", ".").stdout


def test_linked_and_nested_runs_are_all_read(play, folder, tmp_path):
    (links := tmp_path / "links").mkdir()
    runs = [play("jamming", "random", 0, 5, seed)[0] for seed in (1, 2, 3)]
    runs[2].rename(runs[1] / "inside")
    for name, target in {"a": runs[0], "b": runs[1], "twice": runs[0], "loop": links}.items():
        (links / name).symlink_to(target)
    assert netduel.load_runs(links).seed.tolist() == [1, 2, 3]
    (links / "campaign").symlink_to(folder)
    (links / "gone").symlink_to(tmp_path / "nowhere")
    with pytest.warns(UserWarning, match="gone: The link leads nowhere"):
        assert len(netduel.load_runs(links)) == 3 + 18
