"""netduel where"""

import enum
from typing import Annotated

from typer import Argument


class Part(str, enum.Enum):
    include = "include"
    cmake = "cmake"


def where(part: Annotated[Part, Argument(help="The headers, or netduelConfig.cmake.")]) -> None:
    """Print a folder of this installation, for a build of your own."""
    from netduel import installed

    print(installed.INCLUDE if part is Part.include else installed.CMAKE)
