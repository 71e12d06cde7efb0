import dataclasses

import numpy as np
import pytest

from netduel.store.record import read_run
from netduel.studies.claims import Results
from netduel.studies.deception import measures
from netduel.studies.deception.study import STUDY
from netduel.studies.reproduction import campaigns_of

TINY = {"episode_stages": 1, "stage_s": 10, "request_interval_s": 5, "pool": 16, "chains": [0]}


def test_the_learning_curve_leaves_exploration_out(play):
    # Its only update is too small to count, so the policy is the one that is evaluated.
    still = {"agent.warm_up": 16, "agent.learning_rate": 1e-12}
    out, record = play("deception", "ddpg", 16, 8, **TINY | still)
    curve, metrics = measures.learning_curve(read_run(out)), record["metrics"]
    assert curve.clock.tolist() == [4.5, 12.5]
    assert curve.oracle_gap.tolist() == pytest.approx([metrics["eval"]["oracle_gap"]] * 2)
    assert metrics["train"]["oracle_gap"] > metrics["eval"]["oracle_gap"] + 0.1


def test_standard_errors_are_students_t():
    assert measures.standard_errors(np.array([-1.0, -2, -3])) == pytest.approx(2 * np.sqrt(3))


def test_every_figure_draws_from_the_campaigns_runs(play, at_once, draw):
    campaigns, runs = campaigns_of("deception", quick=False), []

    def add(name, agent, length, **values):
        values |= at_once("deception", agent)
        out, _ = play("deception", agent, 8, length, **campaigns[name].file.set | values)
        runs.append(dataclasses.replace(read_run(out), campaign=name))

    add("map", "myopic", 1)
    add("spatial", "ddpg", 8, **TINY)
    add("main", "q-learning", 8, **TINY)
    add("main", "ddpg", 8, **TINY, transitions="coupled")
    for rate in (0.02, 0.07, 0.2):
        add("decoys", "myopic", 1, **TINY, examine_s=3, decoys=1, attack_rates=[rate])
    for figure in STUDY.figures:
        axes = draw(figure, Results(runs))
        assert all(ax.has_data() for ax in axes), figure.name
