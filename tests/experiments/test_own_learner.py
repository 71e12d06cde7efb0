from pathlib import Path

import pytest

from netduel.experiments.execution import execute
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.interface import UserError
from netduel.store.record import read_run

BANDIT = Path(__file__).parents[2] / "examples" / "bandit.py"


def test_the_example_learns_and_is_restored(play, tmp_path):
    out, record = play("jamming", f"{BANDIT}:Bandit", 2500, 200)
    spec = plan_evaluation(read_run(out))
    again = execute(spec, tmp_path / "again")
    assert again.metrics["eval"] == record["metrics"]["eval"]
    assert record["metrics"]["eval"]["success_rate"] > 5 / 9  # what random channels give


def test_a_learner_that_saved_nothing_is_not_evaluated_untrained(play, tmp_path):
    (tmp_path / "mine.py").write_text(BANDIT.read_text().partition("    def state_dict")[0])
    out, _ = play("jamming", f"{tmp_path}/mine.py:Bandit", 5, 5)
    with pytest.raises(UserError, match="Give it state_dict"):
        plan_evaluation(read_run(out))


def test_a_learner_that_the_run_never_trained_is_refused(play):
    out, _ = play("jamming", "random", 5, 5)
    with pytest.raises(UserError, match="'dqn' must be trained"):
        plan_evaluation(read_run(out), {"attacker": "dqn"})
    assert plan_evaluation(read_run(out), {"attacker": "reactive"}).params["jammer"] == "reactive"
