"""Alice's and Eve's measured channels, split into frames for training and for evaluation."""

import contextlib
import functools
import math
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from netduel.interface import UserError
from netduel.ns3_scenarios.spoofing.csi_file import read_responses
from netduel.ns3_scenarios.spoofing.params import SpoofingParams


@dataclass(frozen=True)
class Halves:
    """The two halves of one file. The split is fixed, so that no setting can mix them."""

    training: np.ndarray
    evaluation: np.ndarray


@functools.lru_cache(8)
def _read_halves(path: Path, _size: int, _changed_ns: int) -> Halves:
    responses = read_responses(path)
    if len(responses) < 4:
        raise UserError(f"{path} holds only {len(responses)} frames.")
    return Halves(*np.split(responses, [len(responses) // 2]))


def halves_of(path: Path | None) -> Halves:
    """The frames of a file for training and for evaluation. A file is read once while unchanged."""
    assert path
    status = path.stat()
    return _read_halves(path, status.st_size, status.st_ctime_ns)


class MeasuredChannel:
    """The two files of a run, checked against each other and against its parameters."""

    def __init__(self, params: SpoofingParams) -> None:
        self._params, self._files = params, contextlib.ExitStack()
        self.alice, self.eve = halves_of(params.alice_csi), halves_of(params.eve_csi)
        (_, *own), (_, *other) = self.alice.training.shape, self.eve.training.shape
        if own != other:
            raise UserError(
                f"alice_csi has {own[0]} antennas and {own[1]} subcarriers, but eve_csi has "
                f"{other[0]} and {other[1]}. Both must come from one receiver."
            )
        self.antennas, self.subcarriers = own
        if params.antennas > self.antennas:
            raise UserError(f"antennas is {params.antennas}, but the files have {self.antennas}.")
        for name, halves in (("alice_csi", self.alice), ("eve_csi", self.eve)):
            if not all(h[:, : params.antennas].any((1, 2)).all() for h in vars(halves).values()):
                raise UserError(f"A frame of {name} has no signal on these antennas.")

    def longest_evaluation(self) -> int:
        """The most steps that use no frame twice.

        Alice spends one frame on her enrolment, and an agent may keep Eve silent.
        """
        p, alice, eve = self._params, len(self.alice.evaluation) - 1, len(self.eve.evaluation)
        shares = ((alice, 1),) if p.eve else ((alice, 1 - p.attack_rate), (eve, p.attack_rate))
        return int(min(frames / share for frames, share in shares if share) / p.frames_per_step)

    def eves_shortfall_db(self) -> float:
        """By how much Bob receives Eve more weakly than Alice, in the frames for training."""
        alice, eve = (
            np.mean(np.abs(own.training[:, : self._params.antennas], dtype=float) ** 2)
            for own in (self.alice, self.eve)
        )
        return 10 * math.log10(alice / eve)

    def program_settings(self) -> dict[str, Any]:
        """Hands each half over in a file without a name, which lasts as long as this object."""
        settings = {}
        for who, halves in (("alice", self.alice), ("eve", self.eve)):
            for part, responses in vars(halves).items():
                file = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                file.write(responses[:, : self._params.antennas].tobytes())
                file.flush()
                settings[f"{who}_{part}"] = f"/proc/{os.getpid()}/fd/{file.fileno()}"
        return settings

    def __del__(self) -> None:
        self._files.close()
