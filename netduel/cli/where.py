"""netduel where"""

import enum
from typing import Annotated

from typer import Argument


class Part(str, enum.Enum):
    """A folder of the installation that a user's own build needs."""

    include = "include"
    cmake = "cmake"


def where(
    part: Annotated[
        Part, Argument(help="The folder of the headers, or that of netduelConfig.cmake.")
    ],
) -> None:
    """Print a folder of this installation, for a build of your own."""
    from netduel import installed

    print(installed.INCLUDE if part is Part.include else installed.CMAKE)
