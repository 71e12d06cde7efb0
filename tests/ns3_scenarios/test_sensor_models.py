"""The sensor radio, its channel and the energy models, against figures worked out by hand."""

import subprocess

import pytest
from pytest import approx

from netduel.installed import PROGRAMS

KEEP_SLEEPERS = "--ns3::LrWpanSparseChannel::SkipSleeping=false"


def probe(*words):
    command = [str(PROGRAMS / "sensor_probe"), *words]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def test_thresholds_slots_and_first_order_prices():
    assert probe("values") == approx(
        {
            "threshold_0": 0.05,
            "threshold_10": 0.1,
            "threshold_19": 1,
            "threshold_20": 0.05,
            "slot_us_32": 2896,
            "slot_us_250": 4560,
            "slot_us_525": 5232,
            "slots_32": 101 + 2 * 20 + 2,
            "slots_250": 101 * 3 + 2,
            "slots_525": 101 * 5 + 2,
            "y2000_tx_100": 2.1e-3,
            "y2000_rx": 0.1e-3,
            "y2002_tx_50": 315e-6,
            "y2002_tx_125": 1543.008e-6,
        }
    )


def test_a_frame_from_sleep_keeps_the_standards_timing_and_costs_the_datasheets_current():
    seen = probe("frame", "--bytes=36")
    assert (seen["RX_ON_us"], seen["BUSY_TX_us"], seen["sent_us"]) == (192, 512, 2208)
    assert seen["TRX_OFF_us"] == 2208
    assert seen["awake_j"] == approx(106.58e-6, abs=0.005e-6)
    assert seen["received_dbm"] == approx(-69.74, abs=0.005)


def test_less_power_arrives_weaker_and_draws_less():
    seen = probe("frame", "--bytes=36", "--dbm=-15")
    assert seen["received_dbm"] == approx(-84.74, abs=0.005)
    assert seen["awake_j"] == approx(3 * (18.8e-3 * 320e-6 + 9.9e-3 * 1696e-6), rel=1e-4)


def test_116_bytes_is_the_largest_payload():
    assert probe("frame", "--bytes=116")["sent_us"] == 4768
    too_long = probe("frame", "--bytes=117")
    assert "failed_us" in too_long and "BUSY_TX_us" not in too_long


@pytest.mark.parametrize("channel", [[], [KEEP_SLEEPERS], ["--plain=true"]])
def test_a_radio_senses_noise_that_began_while_it_slept_but_only_on_its_channel(channel):
    assert probe("frame", "--jammed=11", *channel)["failed_us"] == 320
    assert probe("frame", "--jammed=12", *channel)["sent_us"] == 2208


@pytest.mark.parametrize("jammed", [0, 11, 12])
def test_skipping_sleeping_radios_changes_no_reception_even_under_jamming(jammed):
    seen = probe("field", f"--jammed={jammed}")
    assert seen == probe("field", f"--jammed={jammed}", KEEP_SLEEPERS)
    assert (seen["channel_busy"] > 0.1 * seen["readings"]) == bool(jammed)
    assert seen["delivered"] > (0.1 if jammed else 0.9) * seen["readings"]
