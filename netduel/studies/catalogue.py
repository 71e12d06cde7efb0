"""The study and the duel that belong to each built-in scenario."""

from pathlib import Path
from typing import TYPE_CHECKING

from netduel.interface import unknown

if TYPE_CHECKING:
    from netduel.studies.claims import Study

FOLDER = Path(__file__).parent


def study(name: str) -> "Study":
    """The study of a built-in scenario. The imports wait until here, because they are slow."""
    from netduel.studies.deception.study import STUDY as DECEPTION
    from netduel.studies.intrusion.study import STUDY as INTRUSION
    from netduel.studies.jamming.study import STUDY as JAMMING
    from netduel.studies.leach.study import STUDY as LEACH
    from netduel.studies.routing.study import STUDY as ROUTING
    from netduel.studies.spoofing.study import STUDY as SPOOFING
    from netduel.studies.wifi.study import STUDY as WIFI

    studies = {"jamming": JAMMING, "leach": LEACH, "intrusion": INTRUSION}
    studies |= {"spoofing": SPOOFING, "routing": ROUTING, "deception": DECEPTION, "wifi": WIFI}
    if name not in studies:
        raise unknown("study", name, studies)
    return studies[name]


def duels() -> dict[str, str]:
    """The text of each scenario's own duel.toml."""
    files = sorted(FOLDER.glob("*/duel.toml"))
    return {file.parent.name: file.read_text(encoding="utf-8") for file in files}
