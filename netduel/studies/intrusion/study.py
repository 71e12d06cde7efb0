"""The claims of the intrusion-detection paper."""

import pandas as pd

from netduel.analysis import stats
from netduel.interface import AtLeast
from netduel.ns3_scenarios.intrusion import settling_time
from netduel.ns3_scenarios.intrusion.params import IntrusionParams
from netduel.store.record import Run
from netduel.store.steps import read_steps
from netduel.studies.claims import (
    Claim,
    Figure,
    Finding,
    Results,
    Rule,
    Study,
    Tabulation,
    above,
    all_of,
    below,
    exactly,
    fitted,
    forced,
    near,
    ratio_of,
)
from netduel.studies.intrusion import figures

GAME = IntrusionParams()
AMPLITUDE, SETTLING = "attack_amplitude", "settling_packets"
PAYOFFS = ["u1", "p1", "c1", "u2", "p2", "d2"]


def _indifferent(results: Results) -> Finding:
    """What acting gains each side over not acting, from the packets' own outcomes."""
    attacker: list[float] = []
    defender: list[float] = []
    for run in results.runs(results.select("nash")):
        n = read_steps(run, ["packets", "attacks", "inspections", "missed"]).sum()
        caught = n.attacks - n.missed
        for gains, payoffs, own, other in (
            (attacker, GAME.attacker_payoffs, n.attacks, n.inspections),
            (defender, GAME.defender_payoffs, n.inspections, n.attacks),
        ):
            met = ((other - caught) / (n.packets - own), caught / own)
            idle, acting = (row @ (1 - p, p) for row, p in zip(payoffs, met, strict=True))
            gains.append(acting - idle)
    return fitted(all_of(near(stats.estimate(gains), 0, 0.15) for gains in (attacker, defender)))


def _has_settled(run: Run, tolerance: float) -> bool:
    game, steps = IntrusionParams(**run.spec.params), read_steps(run, ["clock", *figures.PLAYED])
    close = ((steps[figures.PLAYED] - game.equilibrium).abs() <= tolerance).all(axis=1)
    time = settling_time(steps.clock.to_numpy(), close.to_numpy(), game.settle_packets)
    return not isinstance(time, AtLeast)


def _settled_share(
    results: Results, rows: pd.DataFrame, tolerance: float = GAME.settle_tolerance
) -> stats.Estimate:
    share = sum(_has_settled(run, tolerance) for run in results.runs(rows)) / len(rows)
    return stats.Estimate(share, share, share, rows.seed.nunique())


def _mostly(share: stats.Estimate) -> Finding:
    """We chose the tolerance after a pilot, so meeting it is no evidence."""
    return fitted(exactly(share.mean, share.n, share.mean >= 0.75))


def _settle(campaign: str) -> Rule:
    return lambda results: _mostly(_settled_share(results, results.select(campaign)))


def _settles_with_any_payoffs(results: Results) -> Finding:
    tables = results.select("payoffs").groupby(PAYOFFS)
    return _mostly(min((_settled_share(results, rows) for _, rows in tables), key=lambda e: e.mean))


def _by_payoffs(results: Results) -> pd.DataFrame:
    runs = pd.concat([results.select("head"), results.select("payoffs")])
    return pd.DataFrame(
        {
            f"Payoffs {', '.join(PAYOFFS)}": ", ".join(f"{value:g}" for value in values),
            "Seeds": len(rows),
            "Share that settled": f"{_settled_share(results, rows).mean:.2f}",
            "Amplitude": stats.mean_of(rows, AMPLITUDE),
        }
        for values, rows in runs.groupby(PAYOFFS, sort=False)
    )


def _self_play_mean(metric: str, target: float) -> Rule:
    return lambda results: near(results.mean("self-play", metric), target, 0.05)


def _settles_sooner(campaign: str) -> Rule:
    def judge(results: Results) -> Finding:
        other = results.select(campaign)
        return above(stats.difference_of(results.select("head"), other, SETTLING), 0)

    return judge


def _tuned_settles_sooner(agent: str) -> Rule:
    return lambda results: above(results.lead("tuned", SETTLING, "wpl-app", agent), 0)


def _robusts_share(campaign: str, metric: str, other: str, bound: float) -> Rule:
    def judge(results: Results) -> Finding:
        ours, theirs = (results.select(campaign, agent=name) for name in ("robust", other))
        return below(ratio_of(ours, theirs, metric), bound)

    return judge


def _amplitudes(results: Results, rows: pd.DataFrame, end: int) -> pd.Series:
    """By seed, over the last quarter of the first so many packets."""
    found = {}
    for run in results.runs(rows):
        steps = read_steps(run, ["clock", "attack_probability"])
        played = steps.attack_probability[(steps.clock > 0.75 * end) & (steps.clock <= end)]
        found[run.spec.seed] = (played.max() - played.min()) / 2
    return pd.Series(found)


def _steadier(campaign: str, agent: str, sign: int) -> Rule:
    """Whether this head is steadier (+1) or less steady (-1) than WPL-APP, on equal packets."""

    def judge(results: Results) -> Finding:
        rows = results.select(campaign, agent=agent)
        end = rows.eval_steps.iloc[0]
        gap = _amplitudes(results, results.select("head"), end) - _amplitudes(results, rows, end)
        return above(stats.estimate((sign * gap).round(12) + 0.0), 0)

    return judge


def _exploration_ripples(results: Results) -> Finding:
    greedy = results.select("greedy")
    end = greedy.eval_steps.iloc[0]
    without, usual = (_amplitudes(results, rows, end) for rows in (greedy, results.select("head")))
    return below(stats.estimate(without / usual), 0.5)


def _damps_the_swings(results: Results) -> Finding:
    return below(ratio_of(results.select("head"), results.select("gradient"), AMPLITUDE), 0.5)


def _inspects_less(other: str) -> Rule:
    def judge(results: Results) -> Finding:
        rows = results.select("lifetime")
        rows = rows.assign(rate=rows.inspections / rows.game_packets)
        ours, theirs = (rows[rows.agent == name] for name in ("wpl-app", other))
        return below(ratio_of(ours, theirs, "rate"), 0.8)

    return judge


def _outlives(other: str) -> Rule:
    return lambda results: above(results.lead("lifetime", "half_death_round", "wpl-app", other), 0)


SETTLES = "settles"
CLAIMS = [
    Claim(
        "I1",
        "At the equilibrium, attacking and inspecting each change their player's payoff by less "
        "than 0.15 (the attacker's change).",
        0,
        _indifferent,
    ),
    Claim(
        "I2",
        "With GA-Q on both sides, the amplitude stays above 0.2.",
        "never settles",
        lambda results: above(results.mean("gradient", AMPLITUDE), 0.2),
    ),
    Claim(
        "I3a",
        "With WPL-APP against GA-Q, at least 0.75 of the runs settle.",
        SETTLES,
        _settle("head"),
    ),
    Claim(
        "I3b",
        "With WPL-APP against GA-Q, the runs also settle within a tolerance of 0.03 (share).",
        SETTLES,
        lambda r: forced(_settled_share(r, r.select("head"), 0.03)),
    ),
    Claim(
        "I3c",
        "With WPL-APP against GA-Q, at least 0.75 of the runs settle under each of four other "
        "payoff tables.",
        SETTLES,
        _settles_with_any_payoffs,
    ),
    Claim(
        "I4",
        "With WPL-APP against GA-Q, at least 0.75 of the runs from other starting points settle.",
        SETTLES,
        _settle("head-starts"),
    ),
    Claim(
        "I5a",
        "With WPL-APP on both sides, at least 0.75 of the runs settle.",
        SETTLES,
        _settle("self-play"),
    ),
    Claim(
        "I5b",
        "With WPL-APP on both sides, at least 0.75 of the runs from other starting points settle.",
        SETTLES,
        _settle("self-play-starts"),
    ),
    Claim(
        "I5c",
        "With WPL-APP on both sides, the attack rate is within 0.05 of the equilibrium's 0.3.",
        SETTLES,
        _self_play_mean("attack_rate", 0.3),
    ),
    Claim(
        "I5d",
        "With WPL-APP on both sides, the inspection rate is within 0.05 of the equilibrium's 0.6.",
        SETTLES,
        _self_play_mean("inspect_rate", 0.6),
    ),
    Claim(
        "I5e",
        "With WPL-APP on both sides, the amplitude is under 0.05.",
        SETTLES,
        lambda results: below(results.mean("self-play", AMPLITUDE), 0.05),
    ),
    Claim(
        "I6a",
        "WPL-APP settles sooner against itself than against GA-Q (packets saved).",
        "faster",
        _settles_sooner("self-play"),
    ),
    Claim(
        "I6b",
        "WPL-APP leaves a lower amplitude against itself than against GA-Q.",
        "steadier",
        _steadier("self-play", "wpl-app", 1),
    ),
    Claim(
        "I7",
        "WPL-APP leaves a lower amplitude than WPL, which has no prediction term.",
        "steadier",
        _steadier("others", "wpl", -1),
    ),
    Claim(
        "I8",
        "Without exploration, the amplitude of WPL-APP against GA-Q is under half as large.",
        "the cause",
        _exploration_ripples,
    ),
    Claim(
        "I9",
        "A WPL-APP head leaves under half the amplitude that a GA-Q head does.",
        "no swings",
        _damps_the_swings,
    ),
    Claim(
        "I10a",
        "A WPL-APP head inspects under 0.8 times as often as a head that inspects everything.",
        "saves energy",
        _inspects_less("always"),
    ),
    Claim(
        "I10b",
        "A WPL-APP head inspects under 0.8 times as often as a GA-Q head.",
        "saves energy",
        _inspects_less("ga-q"),
    ),
    Claim(
        "I10c",
        "The median honest node lives longer with WPL-APP than with `always` (rounds gained).",
        "lives longer",
        _outlives("always"),
    ),
    Claim(
        "I10d",
        "The median honest node lives longer with WPL-APP than with GA-Q (rounds gained).",
        "lives longer",
        _outlives("ga-q"),
    ),
    Claim(
        "X1",
        "With equal tuning, `wpl-lookahead` settles sooner than WPL-APP (packets saved).",
        None,
        _tuned_settles_sooner("wpl-lookahead"),
    ),
    Claim(
        "X2",
        "Without tuning, `wpl-lookahead` leaves a lower amplitude than WPL-APP.",
        None,
        _steadier("lookahead", "wpl-lookahead", 1),
    ),
    Claim(
        "X3",
        "With equal tuning, `pi`, which is told the equilibrium, settles sooner than WPL-APP "
        "(packets saved).",
        None,
        _tuned_settles_sooner("pi"),
    ),
    Claim(
        "X4",
        "With WPL-APP on both sides and a head that learns only from its inspections, at least "
        "0.75 of the runs settle.",
        None,
        _settle("inspected"),
    ),
    Claim(
        "X5a",
        "Against GA-Q, `robust` misses at most half as many attacks as WPL-APP.",
        None,
        _robusts_share("defenders", "missed_attack_rate", "wpl-app", 0.5),
    ),
    Claim(
        "X5b",
        "Against GA-Q, `robust` inspects at most 1.15 times as often as WPL-APP.",
        None,
        _robusts_share("defenders", "inspect_rate", "wpl-app", 1.15),
    ),
    Claim(
        "X5c",
        "If nobody attacks, `robust` inspects under half as often as `nash`.",
        None,
        _robusts_share("calm", "inspect_rate", "nash", 0.5),
    ),
    Claim(
        "X5d",
        "In the task `hard`, `robust` has a lower cost than the tuned WPL-APP (ratio).",
        None,
        _robusts_share("hard", "defence_cost", "wpl-app", 1),
    ),
]

STUDY = Study(
    "The intrusion-detection game (WPL-APP)",
    "Cai Lingru, Zhu Li, Huang Ruisong, Cai Weihong and Chen Yindong, 'Research on attack-defense "
    "game based on reinforcement learning for wireless sensor network intrusion detection', "
    "Application Research of Computers, 2022 (in Chinese). The payoffs are ours.",
    CLAIMS,
    [
        Figure("probabilities", "Both sides' play on the first seed.", figures.curves, panels=4),
        Figure("portrait", "The same runs in the plane of play.", figures.portrait, panels=4),
        Figure("starts", "The plane of play from other starting points.", figures.starts, panels=2),
        Figure("lifetime", "Missed attacks and lifetime, with 95% intervals.", figures.lifetime, 2),
    ],
    quick={
        "nash": {"seeds": 3},
        "self-play": {"seeds": 2, "eval_steps": 350_000},
        "gradient": {"seeds": 2, "eval_steps": 240_000},
        "head": {"seeds": 1, "eval_steps": 300_000},
        "lookahead": {"seeds": 1},
        "calm": {"seeds": 2, "eval_steps": 20_000},
    },
    tables=[Tabulation("payoffs", "Whether a WPL-APP head settles, by payoffs.", _by_payoffs)],
)
