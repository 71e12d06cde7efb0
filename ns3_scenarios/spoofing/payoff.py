"""What Bob's verdicts are worth to him."""

ALICE_ACCEPTED, ALICE_REJECTED = 6, -4
EVE_REJECTED, EVE_ACCEPTED = 9, -6
FALSE_ALARM_COST = ALICE_ACCEPTED - ALICE_REJECTED
MISS_COST = EVE_REJECTED - EVE_ACCEPTED


def mean_payoff(
    alice_frames: float, false_alarms: float, eve_frames: float, misses: float
) -> float:
    """Bob's mean payoff for a frame, from the counts of the frames and of his errors."""
    flawless = ALICE_ACCEPTED * alice_frames + EVE_REJECTED * eve_frames
    lost = FALSE_ALARM_COST * false_alarms + MISS_COST * misses
    return (flawless - lost) / (alice_frames + eve_frames)


def error_cost(alice_frames: float, false_alarms: float, eve_frames: float, misses: float) -> float:
    """By how much a frame's mean payoff falls short of flawless verdicts."""
    return (FALSE_ALARM_COST * false_alarms + MISS_COST * misses) / (alice_frames + eve_frames)


def utility(false_alarm_rate: float, miss_rate: float, attack_rate: float) -> float:
    """A frame's expected payoff. The error rate of a sender who never sends may be NaN."""
    false_alarms = (1 - attack_rate) * false_alarm_rate if attack_rate < 1 else 0
    misses = attack_rate * miss_rate if attack_rate > 0 else 0
    return mean_payoff(1 - attack_rate, false_alarms, attack_rate, misses)
