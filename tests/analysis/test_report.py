import codecs
import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from urllib.parse import quote, unquote

import pandas as pd
import pytest
from scipy import stats

import netduel
from netduel import registry
from netduel.analysis import figures
from netduel.analysis.report.duel import DuelReport
from netduel.analysis.report.leaderboard import task_table
from netduel.analysis.report.options import ReportOptions
from netduel.analysis.report.page import write_report
from netduel.analysis.report.parts import Section, Table
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.analysis.stats import estimate
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.runner import run_plan
from netduel.external.paths import beside
from netduel.interface import UserError
from netduel.store.published import published_duel
from netduel.studies.leaderboard import published_scores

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


def test_the_page_stands_alone_and_shows_names_as_text(folder, browser):
    problems, requests = [], []
    page = browser.new_page(viewport={"width": 375, "height": 667})
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "report.html").as_uri())
    cells, text = page.locator("td").all_inner_texts(), page.inner_text("body")
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert not problems
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert {ODD, "<script>it broke", "Oracle (upper bound)", "1 to 3", "100"} <= set(cells)
    assert len(widths) == 3 and all(widths) and f"netduel rerun {folder}" in text
    assert "exploration on" in text and "sweep.users = [2, 3]" in page.text_content("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(a => a.pathname)")
    assert len(links) > 20 and all(Path(unquote(link)).exists() for link in links)

    page.locator("summary").first.focus()
    page.keyboard.press("Enter")
    assert page.locator("details table").first.is_visible()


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
    gaps = pd.read_csv(folder / "tables/jamming-differences.csv").iloc[0]
    others = runs.success_rate[(runs.agent == r"=$\oops$") & (runs.users == 2)]
    assert gaps.success_rate_p == pytest.approx(stats.ttest_rel(values, others).pvalue)
    assert (gaps.success_rate_improvement, gaps.jammed_share_improvement) == (0, 0)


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
    assert table.iloc[:, :3].astype(str).to_numpy().tolist() == [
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


def test_options_choose_the_metrics_names_order_and_reference(cli, tmp_path):
    (tmp_path / "grid.toml").write_text(
        'scenario = "jamming"\nagents = ["random", "dqn", "follow"]\nseeds = 2\nsteps = 300\n'
        'eval_steps = 50\n[report]\nmetrics = ["jammed_share"]\norder = ["follow"]\n'
        'against = "random"\nlabels = { dqn = "Theirs", train.success_rate = "Early" }\n'
    )
    assert cli("campaign", "grid.toml", "--out=out").returncode == 0
    chosen = ["--metrics=success_rate,train.success_rate", "--label", "follow=Our method"]
    done = cli("report", "out", *chosen, "--curves=defender.loss", "--smooth=50")
    assert done.returncode == 0, done.stderr
    latex = (tmp_path / "out/tables/jamming-comparison.tex").read_text()
    assert "Agent & Runs & Success rate & Early" in latex
    assert re.findall(r"\n([\w ]+) & 2 &", latex) == ["Our method", "Random", "Theirs"]
    pairs = pd.read_csv(tmp_path / "out/tables/jamming-differences.csv")
    assert pairs[["agent", "minus"]].to_numpy().tolist() == [
        ["follow", "random"],
        ["dqn", "random"],
    ]
    page = (tmp_path / "out/report.html").read_text()
    assert "spans 50 slots" in page and "--against=random" in page
    losses = netduel.load_curves(tmp_path / "out", series=["defender.loss"])
    assert set(losses.dropna(subset="defender.loss").agent) == {"dqn"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "sucess_rate"}, "Did you mean 'success_rate'"),
        ({"curves": "defender.loss"}, "Unknown series"),
        ({"against": "orakle"}, "Did you mean 'oracle'"),
        ({"labels": {"user": "Pairs"}}, "Did you mean 'users'"),
        ({"labels": {"oracle": ODD}}, "would have the same label"),
    ],
)
def test_a_name_that_the_runs_lack_is_refused(folder, options, message):
    with pytest.raises(UserError, match=message):
        sections_for(collect([folder]), options=ReportOptions(**options))


def test_values_that_move_together_get_one_figure_and_files_their_names(tmp_path):
    for name, x in (("near.csv", 10), ("far.csv", 60)):
        (tmp_path / name).write_text(f"x,y\n{x},0\n{x},5\n")
    text = 'scenario = "leach"\nagents = ["direct"]\nseeds = 1\neval_steps = 2\n'
    for name, energy in (("near.csv", 0.1), ("far.csv", 0.2)):
        text += f'[[sweep]]\npositions = "{name}"\nbattery_j = {energy}\n'
    run_plan(Campaign(text, beside(tmp_path / "grid.toml")), tmp_path / "out")
    section = sections_for(collect([tmp_path / "out"]))[0]
    assert section.tables[0].shown.Positions.tolist() == ["near.csv", "far.csv"]
    assert sum("-by-" in plot.name for plot in section.plots) == 1


def test_a_parameter_without_a_value_is_named_as_not_set(tmp_path):
    text = 'scenario = "routing"\nagents = ["gpsr"]\nseeds = 1\neval_steps = 1\n'
    text += '[set]\nnodes = 10\n[sweep]\nmalicious = ["none", 2]\nflows = [1, 2]\n'
    run_plan(Campaign(text, beside(tmp_path / "grid.toml")), tmp_path / "out")
    plots = sections_for(collect([tmp_path / "out"]))[0].plots
    (plot,) = [plot for plot in plots if plot.name.endswith("by-flows-malicious=none")]
    assert "Malicious nodes: not set" in plot.caption


def test_chinese_labels_stay_legible_and_an_escaped_folder_still_resumes(tmp_path):
    text = 'scenario = "jamming"\nagents = ["本文"]\nseeds = 2\nsteps = 20\neval_steps = 20\n'
    plan, out = Campaign(text + 'agent."本文".use = "random"', beside(tmp_path)), tmp_path / "out"
    run_plan(plan, out)
    (out / "本文").rename(out / quote("本文"))  # as 0.3.0 named it
    manifest = json.loads((out / "campaign.json").read_text())
    manifest["runs"] = [quote(name) for name in manifest["runs"]]
    (out / "campaign.json").write_text(json.dumps(manifest))
    assert len(netduel.load_runs(out)) == 2
    assert run_plan(plan, out).reused == 2 and (out / "本文/seed-2/run.json").exists()
    if not subprocess.check_output(["fc-list", ":lang=zh"]):
        pytest.skip("needs a Chinese font")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        write_report(sections_for(collect([out])), out)
    table = (out / "tables/jamming-comparison.csv").read_bytes()
    assert table.startswith(codecs.BOM_UTF8) and "本文".encode() in table


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_latex_table_compiles(folder, tmp_path):
    labels = [
        "ε-greedy λ Σ",
        "本文 😀",
        "Þórr Łącki Müller",
        '[a]*--^~|`"\n',
        "x" * 2000,
        *"abc" * 30,
    ]
    rows = pd.DataFrame({"名 <%> a long header here": labels, "x": estimate([-1, -2])})
    parts = [Section("odd", [], [Table("odd", "50% of\nit", rows, bold=[(0, "X")])])]
    parts += [DuelReport(published_duel("jamming")).section()]
    scores = published_scores("jamming", registry.scenario("jamming").tasks["paper"])
    parts += [Section("bench", [], [task_table("paper", [*scores.values()])])]
    for part in parts:
        part.plots = []
    write_report(parts, tmp_path)
    files = [*folder.glob("tables/*.tex"), *tmp_path.glob("tables/*.tex")]
    body = "\n\n".join(rf"\input{{{file}}}" for file in files)
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0 and "Overfull \\vbox" not in done.stdout, done.stdout[-2000:]
    odd = (tmp_path / "tables/odd.tex").read_text()
    assert len(files) > 10 and r"$\varepsilon$-greedy $\lambda$ $\Sigma$ & \textbf{$-$1.50" in odd
    latex = (folder / "tables/jamming-comparison.tex").read_text()
    assert r"$<$b$>$=1+1 \& 5\%\_x" in latex and r"=\$\textbackslash{}oops\$" in latex
    # The rule that follows the sweep is the best, and the oracle does not compete.
    assert re.search(r"oops.* & \\textbf\{0\.9", latex) and not re.search("Oracle.*textbf", latex)
