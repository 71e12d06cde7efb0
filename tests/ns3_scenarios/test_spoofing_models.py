"""The channel and its estimate, against geometry and the normal distribution."""

import itertools
import subprocess

import numpy as np
import pytest
from scipy import stats

from netduel.installed import PROGRAMS

LIGHT = 299_792_458
ALICE, EVE, BOB = np.array([[0, 0, 2], [200, 30, 2], [250, 7, 3]], float)
SCATTERERS = np.array([[10, 40, 5], [60, -70, 5], [140, 110, 5], [230, -50, 5], [290, 60, 5]])
STILL = {"alice_speed_mps": 0, "eve_speed_mps": 0, "export": "responses"}
LOUD = {"alice_power_dbm": 60, "eve_power_dbm": 60}
NOISE_W_PER_HZ = 10 ** (-19.7)


def response(sender, receiver, bands=512):
    """The sum over paths between two points, one exponential at a time."""
    hertz = 5e9 + (np.arange(bands) - (bands - 1) / 2) * 1e7 / bands
    bounces = sum(np.linalg.norm(SCATTERERS - end, axis=1) for end in (sender, receiver))
    lengths = np.array([np.linalg.norm(sender - receiver), *bounces])
    powers = np.array([10**0.9, *[0.2] * 5]) / (10**0.9 + 1)
    return np.exp(-2j * np.pi * np.outer(hertz, lengths) / LIGHT) @ np.sqrt(powers)


def elements(origin, side):
    offsets = [(0, y, z) for z, y in itertools.product(range(side), repeat=2)]
    return origin + np.array(offsets) * LIGHT / 5e9 / 2


def amplitude(power_dbm, loss_db):
    return np.sqrt(10 ** ((power_dbm - 30 - loss_db) / 10) / 1e7)


def frames(play, steps, **values):
    out, _ = play("spoofing", "fixed", eval_steps=steps, **STILL | values)
    return np.load(out / "eval-frames.npy")


@pytest.fixture(scope="module")
def probe():
    output = subprocess.check_output(str(PROGRAMS / "channel_probe"), text=True)
    lines = [line.split() for line in output.splitlines()]
    assert [name for name, *_ in lines].count("estimate") == 1
    return {name: np.array([complex(word) for word in words]) for name, *words in lines}


def test_the_distance_ignores_gain_and_phase(probe):
    assert probe["distances"] == pytest.approx([0.08, 2, 0.08])


def test_path_lengths(probe):
    expected = [250.100, 283.606, 297.264, 328.779, 295.831, 362.588]
    assert probe["lengths"] == pytest.approx(expected, abs=0.001)


def test_the_estimate_is_the_decoded_frames_between_every_pair_of_elements(probe):
    exact = [[response(a, b, 13) for b in elements(BOB, 3)] for a in elements(ALICE, 2)]
    estimate = probe["estimate"].reshape(13, 4, 9).transpose(1, 2, 0)
    assert np.abs(estimate - exact).max() < 0.01  # what plane wavefronts leave out
    assert probe["psd"] == pytest.approx(np.mean(np.abs(estimate) ** 2, axis=(0, 1)))
    assert 0 < probe["interference"].real.mean() < 1e-3


@pytest.mark.parametrize(
    ("spoofed", "position", "loss_db", "magnitudes"),
    [(False, ALICE, 94.39, [1.2888, 1.0290, 0.5843]), (True, EVE, 81.24, [1.1735, 1.4405, 0.4739])],
)
def test_bob_measures_each_senders_own_channel(play, spoofed, position, loss_db, magnitudes):
    seen = frames(play, 5, **LOUD)
    measured = seen["response"][seen["spoofed"] == spoofed, 0].mean(axis=0) / amplitude(60, loss_db)
    assert np.abs(measured[[0, 256, 511]]) == pytest.approx(magnitudes, abs=0.001)
    assert np.abs(measured - response(position, BOB)).max() < 0.002


@pytest.mark.parametrize(
    ("position", "distance"), [((200, 30, 2), 0.1417), ((0, 0.01, 2), 0.01065)]
)
def test_distances_without_noise(play, position, distance):
    seen = frames(play, 5, eve_position=position, **LOUD)
    assert seen["distance"][seen["spoofed"]].mean() == pytest.approx(distance, rel=0.002)


def test_the_noise_is_white_and_gaussian_at_the_phys_density(play):
    seen = frames(play, 60, attack_rate=0)
    noise = seen["response"][:, 0] - amplitude(12, 94.39) * response(ALICE, BOB)
    noise /= np.sqrt(NOISE_W_PER_HZ / 2)
    parts = np.concatenate([noise.real, noise.imag]).ravel()
    edges = np.concatenate([[-np.inf], np.linspace(-4, 4, 161), [np.inf]])
    expected = parts.size * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(parts, edges)[0], expected).pvalue > 0.001
    for other in (noise.conj(), np.roll(noise, 1, axis=0), np.roll(noise, 1, axis=1)):
        assert abs(np.mean(noise * other.conj())) < 0.01
    snr = 10**1.46 * np.mean(np.abs(response(ALICE, BOB)) ** 2)
    assert np.median(seen["distance"]) == pytest.approx(1 / snr, rel=0.05)


def test_the_array_separates_the_senders(play):
    seen = frames(play, 3, antennas=64, alice_speed_mps=0.5, eve_speed_mps=0.5)
    assert seen["response"].shape == (90, 64, 512)
    assert seen["distance"][~seen["spoofed"]].max() < 0.07 < seen["distance"][seen["spoofed"]].min()


def test_a_seed_draws_one_street_for_all_phases(play):
    def street(seed):
        changes = {"change_at": 1, "changed_power_dbm": 60, "changed_speed_mps": 0}
        values = STILL | LOUD | changes | {"channel": "3gpp", "attack_rate": 0}
        out, _ = play("spoofing", "fixed", eval_steps=1, seed=seed, **values)
        names = ("eval-frames.npy", "changed-frames.npy")
        return [np.load(out / name)["response"][0, 0] / amplitude(60, 94.39) for name in names]

    (first, again), (other, _) = street(1), street(2)
    assert 0 < np.abs(first - again).max() < 0.01 and np.abs(first - other).max() > 0.1
