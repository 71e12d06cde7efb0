"""Reads one file of measured channel responses: an Intel 5300 log, or a NumPy array."""

import tempfile
import tokenize
from pathlib import Path

import numpy as np

from netduel.interface import UserError

MAX_BYTES = 2**29
MAX_ANTENNAS, MAX_SUBCARRIERS = 64, 4096
_RESPONSE = 0xBB
"""The code of a log's records that hold a response."""
_FORMS = "It must be an Intel 5300 log (.dat) or a NumPy file (.npy)."


def read_responses(path: Path) -> np.ndarray:
    """The responses in their recorded order, as complex64 (frames, antennas, subcarriers)."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over the limit of 512 MB for measured responses.")
    responses = _read_numpy(path) if path.suffix.lower() == ".npy" else _read_intel(path)
    if not (usable := np.isfinite(responses).all((1, 2)) & responses.any((1, 2))).all():
        raise UserError(
            f"The frame at index {usable.argmin()} of {path} is all zero, or holds a value that is "
            "not finite. Remove such frames."
        )
    return responses


def _read_numpy(path: Path) -> np.ndarray:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, SyntaxError, tokenize.TokenError) as error:
        raise UserError(f"{path} is cut off, or is not a NumPy file of numbers: {error}") from None
    if array.dtype.kind not in "fciu" or array.ndim not in (2, 3) or not array.size:
        raise UserError(
            f"{path} holds {array.dtype} with the shape {array.shape}. It needs numbers with the "
            "shape (frames, subcarriers) or (frames, antennas, subcarriers)."
        )
    _, antennas, subcarriers = (shaped := array[:, None] if array.ndim == 2 else array).shape
    if antennas > min(MAX_ANTENNAS, subcarriers) or not 4 <= subcarriers <= MAX_SUBCARRIERS:
        raise UserError(
            f"{path} has the shape {array.shape}. Its axes must be the frames, up to "
            f"{MAX_ANTENNAS} antennas, and then 4 to {MAX_SUBCARRIERS} subcarriers, which are "
            "at least as many as the antennas. Reorder the axes with numpy.transpose."
        )
    with np.errstate(over="ignore"):  # the caller refuses what is not finite
        return shaped.astype(np.complex64, order="C")


def _read_intel(path: Path) -> np.ndarray:
    """The first transmit stream, scaled by each frame's received power."""
    records = _response_records(path)
    try:
        import csiread
    except ImportError:
        raise UserError(f"Reading {path} needs csiread: pip install csiread") from None
    with tempfile.NamedTemporaryFile() as checked:
        checked.writelines(records)
        checked.flush()
        streams = max(record[12] for record in records)
        log = csiread.Intel(checked.name, 3, streams, if_report=False, bufsize=len(records))
        log.read()
    if not (has_signal := log.csi.any((1, 2, 3))).all():
        raise UserError(f"The frame at index {has_signal.argmin()} of {path} is all zero.")
    responses = log.get_scaled_csi(inplace=True)[..., 0].transpose(0, 2, 1)
    return responses[:, responses.any((0, 2))].astype(np.complex64, order="C")


def _response_records(path: Path) -> list[bytes]:
    """csiread trusts the lengths in a log, and silently drops a last record that is cut off."""
    data, records, start = path.read_bytes(), list[bytes](), 0
    while start < len(data):
        end = start + 2 + int.from_bytes(data[start : start + 2], "big")
        record = data[start:end]
        if end > len(data) and records:
            raise UserError(
                f"{path} is cut off after {len(records):,} frames. To use those, keep only its "
                f"first {start} bytes, for example with head -c {start}."
            )
        is_response = len(record) > 2 and record[2] == _RESPONSE
        if end > len(data) or len(record) < 3 or (is_response and not _is_whole(record)):
            what = f"is damaged at byte {start}." if records else f"is of another kind. {_FORMS}"
            raise UserError(f"{path} {what}")
        records += [record] * is_response
        start = end
    if not records:
        raise UserError(f"{path} holds no channel responses. {_FORMS}")
    return records


def _is_whole(record: bytes) -> bool:
    """Whether its lengths and its order of antennas fit its numbers of antennas and streams."""
    if len(record) < 23 or not 1 <= record[11] <= 3 or not 1 <= record[12] <= 3:
        return False
    size = 60 * record[11] * record[12] + 12
    order = [record[18] >> 2 * chain & 3 for chain in range(record[11])]
    return int.from_bytes(record[19:21], "little") == size == len(record) - 23 and 3 not in order
