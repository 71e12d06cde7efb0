"""The folder of a study, which holds a folder for each of its campaigns."""

from pathlib import Path

from netduel.interface import UserError
from netduel.store.files import FORMAT, STUDY, read_versioned
from netduel.store.staging import refuse_occupied, write_json


def study_in(folder: Path) -> tuple[str, bool]:
    """The study's name, and whether it is a preview."""
    held = read_versioned(folder / STUDY)
    return held["study"], held["quick"]


def claim_for_study(folder: Path, name: str, quick: bool) -> None:
    """Marks the folder as this study's. It must be empty, or hold this same study."""
    if not (folder / STUDY).exists():
        refuse_occupied(folder)
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / STUDY, {"format": FORMAT, "study": name, "quick": quick})
    held, is_preview = study_in(folder)
    if (held, is_preview) != (name, quick):
        size = "preview" if is_preview else "full run"
        raise UserError(f"{folder} holds a {size} of the {held} study. Choose another --out.")
