"""WSN-DS's four attacks on LEACH, and our defence."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from netduel.interface import UserError

ADVERTISE, JOIN, DATA, AGGREGATE = 0x10, 0x11, 0x15, 0x16
ATTACKS = ["black-hole", "grey-hole", "flooding", "scheduling"]
FIELD = {"nodes": 40, "head_share": 0.1, "message_bytes": 32}


@pytest.fixture
def attacked(play, frames_of):
    def attacked(attack, agent="leach", rounds=20, **values):
        out, record = play("leach", agent, 0, rounds, 1001, attack, True, **FIELD | values)
        return out, record["metrics"]["eval"], frames_of(out)

    return attacked


def attackers(out):
    return {*pd.read_parquet(out / "events.parquet").query("look == 'attacker'").node}


def sent_to_attackers(out, frames):
    malicious = attackers(out)
    return [frame for frame in frames if frame.type == DATA and frame.to in malicious]


@pytest.mark.parametrize("harmless", [{"malicious": 0}, {"attack_rate": 0}])
@pytest.mark.parametrize("attack", ATTACKS)
def test_an_attack_that_nobody_makes_changes_no_frame(attacked, attack, harmless):
    assert attacked(attack, rounds=5, **harmless)[2] == attacked(None, rounds=5)[2]


def test_a_black_hole_passes_nothing_on(attacked):
    out, metrics, frames = attacked("black-hole")
    assert not {f.sender for f in frames if f.type == AGGREGATE} & attackers(out)
    lost = len(sent_to_attackers(out, frames)) + 4 * 20  # with their own readings
    assert metrics["misbehaviour_share"] == approx(lost / 800, abs=0.01) and lost > 300
    packets = pd.read_parquet(out / "packets.parquet")
    assert (packets.fate == "misbehaviour").mean() == approx(metrics["misbehaviour_share"])


def test_a_grey_hole_drops_its_share(attacked):
    out, metrics, frames = attacked("grey-hole", drop_rate=0.3)
    received, malicious = len(sent_to_attackers(out, frames)), attackers(out)
    merged = sum(f.value - 1 for f in frames if f.type == AGGREGATE and f.sender in malicious)
    assert merged / received == approx(0.7, abs=0.08)
    assert metrics["misbehaviour_share"] * 800 == approx(received - merged, abs=8)


def test_a_flood_draws_members_from_afar_at_their_cost(attacked):
    (calm_out, *_), (out, _, frames) = attacked(None), attacked("flooding")
    malicious = attackers(out)
    assert len(malicious) == 4 and malicious != {0, 1, 2, 3}
    adverts = Counter(f.sender for f in frames if f.type == ADVERTISE)
    assert all(adverts[node] > 9 * 20 for node in malicious)
    assert np.mean([f.to in malicious for f in frames if f.type == JOIN]) > 0.8
    calm, flooded = (pd.read_csv(own / "eval-nodes.csv").drop(malicious) for own in (calm_out, out))
    assert flooded.first_order_air_j.sum() > 1.5 * calm.first_order_air_j.sum()


def test_a_false_schedule_makes_members_send_at_once(attacked):
    out, metrics, frames = attacked("scheduling")
    moments = Counter((f.to, round(f.time, 4)) for f in sent_to_attackers(out, frames))
    assert len(moments) <= 4 * 20
    colliding = sum(count for count in moments.values() if count > 1)
    assert colliding - len(moments) <= metrics["slot_shared_share"] * 800 <= colliding
    assert metrics["slot_shared_share"] > 0.2


@pytest.mark.parametrize("attack", ["black-hole", "grey-hole", "scheduling"])
def test_robust_recovers_most_of_what_leach_loses(attacked, attack):
    calm, hit, ours = (
        attacked(own, agent, 40)[1]["delivery_ratio"]
        for own, agent in ((None, "leach"), (attack, "leach"), (attack, "robust"))
    )
    assert (ours - hit) / (calm - hit) > 0.7


def test_the_receipts_expose_a_black_hole_that_seldom_leads(attacked):
    out, _, frames = attacked("black-hole", "robust", 120, attack_rate=0.1)
    fooled = Counter((f.sender, f.to) for f in sent_to_attackers(out, frames))
    out, _, frames = attacked("black-hole", "leach", 120, attack_rate=0.1)
    assert fooled.total() < 0.6 * len(sent_to_attackers(out, frames))


def test_without_an_attack_robust_costs_what_leach_does(attacked):
    leach, robust = (attacked(None, agent, 40)[1] for agent in ("leach", "robust"))
    assert robust["energy_j"] == approx(leach["energy_j"], rel=0.03)
    assert robust["delivery_ratio"] > 0.98


def test_a_run_ends_with_its_last_honest_node(attacked):
    out, metrics, _ = attacked("black-hole", rounds=10**6, battery_j=0.002)
    assert (
        pd.read_csv(out / "eval-nodes.csv").death_round.drop(attackers(out)).max()
        == metrics["rounds"]
    )


def test_attacks_that_cannot_be_made_are_refused(attacked):
    with pytest.raises(UserError, match="pegasis has none"):
        attacked("flooding", "pegasis")
    with pytest.raises(UserError, match="below the number of nodes"):
        attacked("black-hole", malicious=40)
    with pytest.raises(UserError, match="It needs an attacker"):
        attacked(None, malicious=3)
