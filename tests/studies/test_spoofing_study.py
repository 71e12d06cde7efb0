import dataclasses

import numpy as np
import pandas as pd
import pytest

from netduel.analysis import figures
from netduel.experiments.execution import execute
from netduel.experiments.plans.campaign_file import combinations
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.store.record import read_run
from netduel.studies.claims import Results
from netduel.studies.reproduction import campaigns_of
from netduel.studies.spoofing import measures
from netduel.studies.spoofing.study import STUDY


def test_iterations_run_on_through_the_change_and_add_up_to_the_phases(play):
    out, record = play("spoofing", "window", 600, 5, change_at=400)
    table = measures.iterations(read_run(out))
    assert table.phase.to_dict() == {1: "train", 2: "train", 3: "adapt"}
    for name in ("utility", "mean_threshold", "false_alarm_rate", "miss_rate"):
        assert table.loc[3, name] == pytest.approx(record["metrics"]["adapt"][name])


@pytest.mark.parametrize(("early", "iteration"), [(0.08, 201), (0.02, 225)])
def test_a_threshold_settles_once_its_running_mean_has_arrived(early, iteration):
    thresholds = pd.Series([early] * 20 + [0.08] * 30, range(201, 251))
    assert measures.settled_at(thresholds) == iteration


def test_the_roc_curve_passes_through_the_simulators_own_rates(play):
    out, record = play("spoofing", "fixed", eval_steps=200, export="distances")
    run, m = read_run(out), record["metrics"]["eval"]
    rates = measures.error_rates(*measures.distances(run, "eval"), np.array([0, 0.07, 2]))
    expected = [[1, m["false_alarm_rate"], 0], [0, m["miss_rate"], 1]]
    assert np.array(rates) == pytest.approx(np.array(expected))
    assert m["utility"] <= measures.best_constant_utility(run, "eval") < 7.2


def test_every_claim_and_figure_finds_its_runs_in_the_campaigns(tmp_path, at_once):
    runs, campaigns = [], campaigns_of("spoofing", quick=False)
    for name in ("steady", "paper", "change", "sweeps", "short-steps"):
        file = campaigns[name].file
        values = file.set | ({"change_at": 200} if "change_at" in file.set else {})
        for label in file.agents:
            agents, labels = {"defender": file.table(label).use or label}, {"defender": label}
            steps, grid = 400 if "change_at" in values else 2, list(combinations(file.evaluate))
            own = values | at_once("spoofing", agents["defender"])
            spec = resolve("spoofing", Request(agents, own, 1, steps, 4, grid, labels))
            out = tmp_path / name / label
            runs.append(dataclasses.replace(execute(spec, out), campaign=name))
    results = Results(runs)
    for claim in STUDY.claims:
        finding = claim.judge(results)
        assert finding.verdict == "untestable" or np.isfinite(finding.estimate.mean), claim.id
    for figure in STUDY.figures:
        axes = figures.new_figure(figure.panels)[1]
        figure.draw(results, axes)
        assert all(ax.has_data() for ax in np.atleast_1d(axes)), figure.name
