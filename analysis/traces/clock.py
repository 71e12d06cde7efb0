"""How exact the times are that ns-3 prints: six significant digits, unless a program sets more."""

import math

DIGITS = 6


def digits_of(text: str) -> int:
    """The precision that a printed time is proof of."""
    mantissa = text.partition("e")[0].strip("+munpfs").replace(".", "")
    return max(DIGITS, len(mantissa.lstrip("0")))


def decade(time_s: float) -> float:
    """The largest power of ten that is not above the time, or 0 for the time 0."""
    return 10.0 ** math.floor(math.log10(time_s)) if time_s > 0 else 0


def rounding_s(time_s: float, digits: int) -> float:
    """The most by which a printed time differs from the true one."""
    return decade(time_s) * 10.0 ** (1 - digits) / 2
