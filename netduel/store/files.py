"""The names of the stored files, and the number of their format."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from netduel.interface import UserError

FORMAT = 2

RESULT, FAILURE, STEPS = "run.json", "failure.json", "steps.parquet"
DRAWS, CHECKPOINT, TENSORBOARD = "draws.parquet", ".checkpoint", "tensorboard"
MANIFEST, CAMPAIGN_FILE = "campaign.json", "campaign.toml"
TUNING, INPUTS, SET_ASIDE, SLURM = "tuning", "inputs", "set-aside", "slurm"
STUDY, CLAIMS, DUEL, BENCH = "study.json", "claims.json", "duel.json", "bench.json"
REPORT = "report.html"
_IN_CAMPAIGNS = (TUNING, INPUTS, SET_ASIDE, SLURM, CAMPAIGN_FILE, MANIFEST, RESULT, FAILURE, REPORT)


def agent_file(run_folder: Path, role: str) -> Path:
    """Where a run folder keeps the trained agent of this role."""
    return run_folder / f"{role}.pt"


def folder_name(text: str) -> str:
    """One safe path component in a campaign's folder, different for different texts."""
    name = quote(text, safe="=,+")
    if name.startswith(".") or name in _IN_CAMPAIGNS:
        name = f"%{ord(name[0]):02X}{name[1:]}"
    if len(name) > 120:
        name = f"{name[:100]}~{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    return legible(name)


def legible(name: str) -> str:
    """With the letters of every script in place of their escapes, which 0.3.0 left in folders."""

    def letter(escape: re.Match[str]) -> str:
        character = unquote(escape[0])
        return character if character.isalnum() else escape[0]

    return re.sub("%[C-F][0-9A-F](%[89AB][0-9A-F])+", letter, name)


def read_versioned(path: Path) -> dict[str, Any]:
    """A JSON file that this or an earlier release wrote."""
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged: {error}") from None
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise UserError(f"{path} was not written by netduel.")
    if version > FORMAT:
        raise UserError(f"{path} has format {version}, from a newer netduel. Upgrade to read it.")
    return content
