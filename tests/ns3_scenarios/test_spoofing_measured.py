"""Measured channels. NETDUEL_CSI names the folder of the public data set, for the tests on it."""

import itertools
import os
import re
import struct
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.interface import UserError
from netduel.ns3_scenarios.spoofing.csi_file import read_responses
from netduel.store.record import read_run

DATA = Path(os.environ.get("NETDUEL_CSI", Path(__file__).parents[3] / "shared" / "csi"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the measured data set is absent")


def drawn(frames, seed, scale=1):
    parts = np.random.default_rng(seed).normal(size=(frames, 2, 8, 2))
    return (scale * parts.astype(np.float32)).view(np.complex64)[..., 0]


@pytest.fixture
def channel(tmp_path):
    def channel(alice, eve):
        paths = {"alice_csi": tmp_path / "alice.npy", "eve_csi": tmp_path / "eve.npy"}
        for path, responses in zip(paths.values(), (alice, eve), strict=True):
            np.save(path, responses)
        return {"channel": "measured"} | {name: str(path) for name, path in paths.items()}

    return channel


def unit(responses):
    magnitudes = np.abs(responses).astype(float).reshape(len(responses), -1)
    return magnitudes / np.linalg.norm(magnitudes, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(4))
def test_evaluation_takes_the_second_halves_once_and_in_order(play, channel, seed):
    alice, eve = drawn(362, 1), drawn(240, 2)  # 180 and 120 frames fill ten steps exactly
    out, _ = play("spoofing", "fixed", seed=seed, export="responses", **channel(alice, eve))
    frames = np.load(out / "eval-frames.npy")
    assert frames["response"][~frames["spoofed"]] == pytest.approx(alice[182:])
    assert frames["response"][frames["spoofed"]] == pytest.approx(eve[120:])
    reference = unit(alice)[181]
    for step in frames.reshape(10, 30):
        own = unit(step["response"])
        assert step["distance"] == pytest.approx(((own - reference) ** 2).sum(1), abs=1e-6)
        reference = own[~step["spoofed"]][-1] if not step["spoofed"].all() else reference


def test_training_passes_over_the_first_halves_only(channel):
    alice, eve = drawn(200, 1), drawn(200, 2)
    known = unit(np.concatenate([alice, eve]))
    with gymnasium.make("netduel/spoofing", decision="frames", **channel(alice, eve)) as env:
        starts = []
        for seed in (1, None):
            seen = [env.reset(seed=seed)[0], *(env.step(np.ones(30, int))[0] for _ in range(20))]
            own = unit(np.concatenate(seen).view(np.complex64))
            rows = (own @ known.T).argmax(1)
            assert set(rows) == {*range(100), *range(200, 300)}
            starts.append(rows[0])
    assert starts[0] == 0 != starts[1]


def test_the_default_length_fits_and_a_longer_one_is_refused(play, channel):
    values = channel(drawn(602, 1), drawn(600, 2))
    out, _ = play("spoofing", "fixed", **values)
    run = read_run(out)
    assert run.spec.phase("eval").length == 16 and run.spec.params["antennas"] == 2
    assert plan_evaluation(run, values={"attack_rate": 0}).phase("eval").length == 10
    with pytest.raises(UserError, match="an evaluation of 16 steps, not 17"):
        play("spoofing", "fixed", eval_steps=17, **values)
    _, record = play("spoofing", "fixed", attacker="silent", **values)
    assert record["metrics"]["eval"]["spoofed_share"] < 0.1  # only before her first decision


def test_a_matched_eve_is_scaled_to_alices_power(play, channel):
    values = channel(drawn(600, 1), drawn(600, 2, scale=30))
    rates = [
        play("spoofing", "power", attacker=attacker, **values)[1]["metrics"]["eval"]["miss_rate"]
        for attacker in ("steady", "matched")
    ]
    assert rates[0] == 0 and rates[1] > 0.99


def with_nan():
    responses = drawn(300, 2)
    responses[7, 1, 3] = np.nan
    return responses


@pytest.mark.parametrize(
    ("eve", "values", "reason"),
    [
        (drawn(300, 2)[:, :1], {}, "but eve_csi has 1 and 8"),
        (drawn(300, 2).transpose(0, 2, 1), {}, "Reorder the axes"),
        (drawn(300, 2).ravel(), {}, r"the shape \(4800,\)"),
        (np.array([["a"] * 8] * 300), {}, "It needs numbers"),
        (np.array([{}]), {}, "not a NumPy file of numbers"),
        (with_nan(), {}, "at index 7"),
        (drawn(3, 2), {}, "only 3 frames"),
        (drawn(10, 2), {}, "an evaluation of 0 steps"),
        (drawn(300, 2), {"antennas": 3}, "the files have 2"),
        (drawn(300, 2), {"eve_csi": None}, "needs the files"),
        (drawn(300, 2), {"alice_speed_mps": 1}, "needs a simulated channel"),
    ],
)
def test_what_does_not_fit_is_refused(play, channel, eve, values, reason):
    with pytest.raises(UserError, match=reason):
        play("spoofing", "fixed", **channel(drawn(300, 1), eve) | values)


def intel_record(values, order=0b100100):
    """`values` are whole (subcarriers, antennas, streams, 2). The layout is the CSI Tool's."""
    bits, length = 0, 0
    for subcarrier in values:
        length += 3
        for value in subcarrier.ravel().tolist():
            bits |= (value & 0xFF) << length
            length += 8
    size, (_, antennas, streams, _) = -(-length // 8), values.shape
    head = struct.pack("<8x5BbBBHH", antennas, streams, 40, 40, 40, -92, 30, order, size, 0)
    return struct.pack(">HB", 21 + size, 0xBB) + head + bits.to_bytes(size, "little")


def test_an_intel_log_gives_its_first_stream_by_antenna(tmp_path):
    rng = np.random.default_rng(0)
    one, two = (rng.integers(-100, 100, (30, 3, streams, 2)) for streams in (1, 2))
    long_payload = struct.pack(">HB", 1501, 0xC1) + bytes(1500)
    log = tmp_path / "log.dat"
    log.write_bytes(intel_record(one) + long_payload + intel_record(two, order=0b000110))
    expected = np.array([one[:, :, 0], two[:, ::-1, 0]]) @ [1, 1j]
    ratios = read_responses(log) / expected.transpose(0, 2, 1)
    assert ratios == pytest.approx(np.abs(ratios[:, :1, :1]) * np.ones((2, 3, 30)), rel=1e-5)


WHOLE = intel_record(np.ones((30, 3, 1, 2), int))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (
            "a.dat",
            3 * WHOLE + WHOLE[:100],
            "cut off after 3 frames. To use those, keep only its first 645",
        ),
        ("a.dat", WHOLE + WHOLE[:1], "cut off after 1 frames"),
        ("a.dat", WHOLE + WHOLE[:11] + b"\x09" + WHOLE[12:], "damaged at byte 215"),
        ("a.dat", WHOLE + bytes(500), "damaged at byte 215"),
        ("a.dat", intel_record(np.zeros((30, 3, 1, 2), int)), "all zero"),
        ("a.dat", b"", "holds no channel responses"),
        ("a.dat", b"\x08\x00\xbb" + bytes(2047), "of another kind"),
        ("a.csv", b"time,csi\n" * 20000, "Intel 5300 log (.dat) or a NumPy file"),
        ("a.npy", b"", "cut off, or is not a NumPy file"),
        ("a.npy", b"PK\x03\x04" + bytes(200), "cut off, or is not a NumPy file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_off_or_foreign_file_is_named(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=re.escape(reason)):
        read_responses(tmp_path / name)


def test_a_cut_off_numpy_file_is_named(tmp_path):
    np.save(file := tmp_path / "a.npy", drawn(50, 1))
    file.write_bytes(file.read_bytes()[:-5])
    with pytest.raises(UserError, match="is cut off"):
        read_responses(file)


@needs_data
@pytest.mark.long
@pytest.mark.parametrize(
    ("period", "antennas", "rate"),
    [
        *[("d02_p02", 1, 0.029), ("d10_p01", 1, 0.056), ("d10_p02", 1, 0.080)],
        *[("d13_p01", 1, 0.087), ("d02_p02", 3, 0.013), ("d10_p01", 3, 0.024)],
        *[("d10_p02", 3, 0.022), ("d13_p01", 3, 0.039)],
    ],
)
def test_the_equal_error_rates_are_those_of_a_separate_script(
    play, channel, period, antennas, rate
):
    """Which frames become references moves these rates by about 0.01. So the frames are laid out
    in that script's order: 30 of Eve's, then 30 of Alice's, of which the last is the reference."""
    whole = [read_responses(DATA / f"{period}_l0{place}.dat") for place in range(1, 9)]
    values = {"export": "distances", "antennas": antennas, "attack_rate": 0, "frames_per_step": 60}
    parts = []
    for grid in (whole[:4], whole[4:]):
        for alice, eve in itertools.permutations(grid, 2):
            starts = range(30, min(len(alice), len(eve)) - 29, 30)
            batches = [own[start : start + 30] for start in starts for own in (eve, alice)]
            twice = np.concatenate(2 * [alice[29:30], *batches])  # evaluation takes the second half
            out, _ = play("spoofing", "fixed", **values, **channel(twice, twice))
            parts.append(np.load(out / "eval-frames.npy")["distance"].reshape(-1, 2, 30))
    eve, alice = (np.sort(own.ravel()) for own in np.concatenate(parts).swapaxes(0, 1))
    alarms, misses = 1 - np.arange(alice.size) / alice.size, eve.searchsorted(alice) / eve.size
    assert np.maximum(alarms, misses).min() == pytest.approx(rate, abs=0.002)
