import dataclasses
import itertools
import types

import numpy as np
import pandas as pd
import pytest

from netduel.experiments.execution import execute
from netduel.experiments.plans.campaign_file import combinations
from netduel.experiments.request import Request
from netduel.experiments.resolver import Resolver
from netduel.interface import UserError
from netduel.store.record import read_run
from netduel.studies.claims import Results
from netduel.studies.reproduction import campaigns_of, skipped
from netduel.studies.spoofing import measured, measures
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


def test_a_period_is_judged_with_the_settings_of_the_others():
    errors = {"fixed-1": (0.1, 0.5, 0.5), "fixed-2": (0.9, 0.2, 0.2), "robust-1": (0.05, 0.1, 0.1)}
    rows = pd.DataFrame(
        {
            "agent": agent,
            "alice_csi": f"/d/d0{n}_p01_l01.dat",
            "false_alarm_rate": own,
            "miss_rate": 0,
        }
        for agent, rates in errors.items()
        for n, own in enumerate(rates)
    )
    results = types.SimpleNamespace(select=lambda *_, **__: rows)
    assert measured.by_period(results).loc["fixed"].tolist() == [0.9, 0.5, 0.5]
    assert measured.robust_is_below(results, 0.06, relative=False).verdict == "fails"
    assert measured.robust_is_below(results, 2 / 3, relative=True).estimate.mean == 0.2


def test_the_measured_part_needs_its_files_and_says_so(tmp_path):
    campaigns = campaigns_of("spoofing", quick=True)
    assert "--data" in skipped(STUDY, campaigns)[0] and not skipped(STUDY, ["measured"])
    with pytest.raises(UserError, match="at least two periods"):
        campaigns_of("spoofing", True, tmp_path)
    with pytest.raises(UserError, match="reads no data"):
        campaigns_of("jamming", True, tmp_path)


def test_every_claim_and_figure_finds_its_runs_in_the_campaigns(tmp_path, at_once, draw):
    runs, campaigns = [], campaigns_of("spoofing", quick=False)
    for name in campaigns.keys() - {"street", "unseen"}:
        file = campaigns[name].file
        values = file.set | ({"change_at": 200} if "change_at" in file.set else {})
        values |= {"checked_share": 1} if "checked_share" in values else {}
        cells = combinations(file.sweep or [{}])
        for label, attacker, cell in itertools.product(
            file.agents, file.attackers or [None], cells
        ):
            agents = {"defender": file.table(label).use or label, "attacker": attacker}
            steps, grid = 400 if "change_at" in values else 2, list(combinations(file.evaluate))
            own = values | cell | at_once("spoofing", agents["defender"])
            request = Request(agents, own, 1, steps, 4, grid, {"defender": label})
            run = execute(Resolver("spoofing").resolve(request), tmp_path / str(len(runs)))
            runs.append(dataclasses.replace(run, campaign=name))
    results = Results(runs)
    for claim in (claim for claim in STUDY.claims if not claim.id.startswith("X11")):
        finding = claim.judge(results)
        assert finding.verdict == "untestable" or np.isfinite(finding.estimate.mean), claim.id
    for figure in STUDY.figures:
        axes = draw(figure, results)
        assert all(ax.has_data() for ax in np.atleast_1d(axes)), figure.name
