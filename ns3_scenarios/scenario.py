"""What a scenario's Python description provides."""

import inspect
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from netduel.bridge.message import Message
from netduel.bridge.simulator import installed_program
from netduel.interface import Ask, Outcome, Role, UserError
from netduel.ns3_scenarios.user_programs.kinds import program_at
from netduel.settings import Settings

if TYPE_CHECKING:
    from netduel.ns3_scenarios.simulation import Simulation

P = TypeVar("P", bound=Settings)
Asks = dict[str, Ask]
Outcomes = dict[str, list[Outcome]]
Series = Mapping[str, np.ndarray]
Metrics = dict[str, float]


def ratio(part: float, whole: float) -> float:
    """Undefined, and so NaN, if there is no whole."""
    return part / whole if whole else math.nan


@dataclass(frozen=True)
class Phase:
    """A stretch of a run. Lengths are in the scenario's own time, never in decisions."""

    name: str
    learn: bool
    length: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Parameters that differ from the run's during this phase."""
    episode_length: int | None = None
    """Splits the phase into episodes, each a new process with new random streams."""
    streams: str | None = None
    """The phase whose random streams this one uses, if not its own."""
    frozen: tuple[str, ...] = ()
    """The roles that neither learn nor explore, even if the others do."""

    def episodes(self) -> list[int]:
        size = self.episode_length or self.length
        return [min(size, self.length - start) for start in range(0, self.length, size)]


@dataclass(frozen=True)
class DuelScore:
    """The metric that a duel goes by, seen from the defender, and a known value for it."""

    metric: str
    lower_is_better: bool = False
    reference: float | None = None
    reference_name: str = ""


class Scenario(ABC, Generic[P]):
    """Describes a program. Each episode gets a new instance, which may keep state."""

    name: ClassVar[str]
    version: ClassVar[int]
    """Rises whenever results for the same seed change."""
    Params: ClassVar[type[Settings]]
    """A parameter of type Path is an input file, which campaigns keep and check for changes."""
    unit: ClassVar[str]
    """Of the scenario's own time, in the plural."""
    steps: ClassVar[int]
    eval_steps: ClassVar[int]
    labels: ClassVar[Mapping[str, str]]
    """Axis labels, with units, for metrics and series."""
    headline: ClassVar[tuple[str, ...]]
    """The metrics that tables and figures show. Tuning goes by the first."""
    lower_is_better: ClassVar[bool] = False
    """Of that first metric."""
    curves: ClassVar[tuple[str, ...]]
    """The series that are drawn over time. NaN marks a step that has no value."""
    handover: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """By role, the parameters that make the program ask an agent instead of deciding itself."""
    has_views: ClassVar[bool] = True
    """Whether every role is asked and rewarded at every step, as Gymnasium assumes."""
    refills: ClassVar[bool] = False
    """Whether an episode that ends early is followed by another, for the rest of the phase."""
    program: ClassVar[str | None] = None
    """In a user's scenario: a CMakeLists.txt, a script on ns-3's bindings or an executable. The
    path starts at the file that sets it."""
    presets: ClassVar[Mapping[str, Any]] = {}
    """In a user's scenario, a `Preset` for each agent's name besides the general ones."""

    turn = 0
    """How many messages came before the one that `read` is given. It suits an Ask's id."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if program := vars(cls).get("program"):
            folder = Path(inspect.getfile(cls)).parent
            cls.program = os.path.normpath(folder / Path(program).expanduser())

    def __init__(self, params: P) -> None:
        self.params = params

    @classmethod
    def command(cls) -> list[str]:
        if cls.program:
            return program_at(Path(cls.program)).command()
        # A user's variant of one of our scenarios runs that scenario's program.
        first = next(base for base in reversed(cls.__mro__) if "name" in vars(base))
        if not first.__module__.startswith("netduel."):
            raise UserError(f'{cls.__name__} lacks a program, such as program = "main.py".')
        return [installed_program(vars(first)["name"])]

    @classmethod
    def sources(cls) -> list[Path]:
        """The user's files that the results depend on, besides the description's own modules."""
        return program_at(Path(cls.program)).sources() if cls.program else []

    @classmethod
    def simulation(
        cls,
        attributes: Mapping[str, str] | None = None,
        output: Path | None = None,
        pcap: bool = False,
        **options: Any,
    ) -> "Simulation":
        """What plays the episodes. Any object will do that has Simulation's `reset`, `step`,
        `close`, `scenario` and `roles`."""
        from netduel.ns3_scenarios.simulation import Simulation
        from netduel.ns3_scenarios.user_programs.script_simulation import ScriptSimulation

        is_script = (cls.program or "").endswith(".py")
        return (ScriptSimulation if is_script else Simulation)(
            cls, attributes, output, pcap, **options
        )

    def program_settings(self) -> dict[str, Any]:
        """What the program is told. Reading the user's input files belongs here."""
        return self.params.model_dump()

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        """One must be named `eval`. Those of length 0 are skipped."""
        return [Phase("train", True, steps), Phase("eval", False, eval_steps)]

    def duel_score(self) -> DuelScore | None:
        """None if no agent can play the attacker."""
        return None

    @abstractmethod
    def roles(self) -> dict[str, Role]:
        """The roles that the program asks under these parameters."""

    @abstractmethod
    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        """Turn a message into what is due and what has come in, by role, as copies."""

    @abstractmethod
    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        """Put the actions of the roles that were asked into the reply."""

    def totals(self, message: Message) -> dict[str, Any]:
        """Read an episode's last message. Over a phase, numbers add up and arrays are joined."""
        return message.totals()

    @abstractmethod
    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        """Sum a phase up. NaN is undefined, and AtLeast a value that was never reached."""
