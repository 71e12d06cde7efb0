"""Progress where the scenario's clock would tell nothing, and sizes that nobody could wait for."""

import pytest

from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import UserError


@pytest.fixture
def shares(tmp_path):
    def shares(scenario, agent, length, timeout_s=300, **values):
        spec, told = resolve(scenario, Request({"defender": agent}, values, 1, 0, length)), []
        options = RunOptions(timeout_s=timeout_s)
        execute(spec, tmp_path / "out", lambda p, done, _: told.append(done / p.length), options)
        assert told == sorted(told) and told[-1] == 1
        return [share for share in told if 0 < share < 1]

    return shares


def test_one_slow_step_shows_progress_and_is_no_hang(shares):
    slow = {"pool": 1024, "attack_rates": [10], "stage_s": 100}  # a million probes
    assert len(shares("deception", "fixed", 1, timeout_s=1, **slow)) > 3


def test_a_warm_up_counts(shares):
    assert any(share < 0.9 for share in shares("routing", "gpsr", 1, warm_up_s=15))


def test_a_field_is_as_far_as_its_batteries_are(shares):
    assert max(shares("leach", "leach", None, battery_j=0.1)) > 0.5  # of a million rounds at most


def test_a_stage_of_too_many_probes_is_refused():
    with pytest.raises(UserError, match="at most 10,000,000 probes, not 102,400,000"):
        resolve("deception", Request({}, {"pool": 1024, "attack_rates": [10], "stage_s": 10_000}))
