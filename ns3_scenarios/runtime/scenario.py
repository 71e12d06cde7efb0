"""What a scenario's Python description provides."""

import inspect
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from netduel.bridge.message import Message
from netduel.interface import Ask, Outcome, Phase, Role
from netduel.ns3_scenarios.runtime.measure import Measure
from netduel.ns3_scenarios.runtime.task import Task
from netduel.settings import Settings

if TYPE_CHECKING:
    import pyarrow as pa

P = TypeVar("P", bound=Settings)
Asks = dict[str, Ask]
Outcomes = dict[str, list[Outcome]]
Series = Mapping[str, np.ndarray]
Metrics = dict[str, float]


def ratio(part: float, whole: float) -> float:
    """`part / whole`, or NaN if there is no whole."""
    return part / whole if whole else math.nan


def unread_unless(is_met: object, setting: str, *names: str) -> dict[str, str]:
    """For `unread_params`: these parameters count only with `setting`."""
    return {} if is_met else dict.fromkeys(names, setting)


@dataclass(frozen=True)
class DuelScore:
    """The metric that a duel goes by, seen from the defender, and a known value for it."""

    metric: str
    lower_is_better: bool = False
    reference: float | None = None
    reference_name: str = ""
    safe: str = "random"
    """A fixed rule that no attacker can exploit. The verdicts compare with its worst case."""
    beside: tuple[str, ...] = ()
    """Metrics that the verdicts show with each worst case, such as what the defence has spent."""


class BaseScenario(ABC, Generic[P]):
    """What runs and reports need to know of a scenario, whatever simulates it."""

    name: ClassVar[str]
    version: ClassVar[int]
    """Rises whenever results for the same seed change."""
    Params: ClassVar[type[Settings]]
    """A parameter of type Path is an input file, which campaigns keep and check for changes."""
    unit: ClassVar[str]
    """Of the scenario's own time, in the plural."""
    steps: ClassVar[int]
    eval_steps: ClassVar[int]
    measures: ClassVar[Mapping[str, Measure]] = {}
    """The names, units and ranges of metrics and series. A parameter's name is its `title`."""
    labels: ClassVar[Mapping[str, str]] = {}
    """For a metric or a series that needs only a name."""
    headline: ClassVar[tuple[str, ...]]
    """The metrics that reports show, training's as `train.NAME`. Tuning goes by the first."""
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
    checks_seeds: ClassVar[bool] = False
    """Whether a campaign or a duel first makes sure that two seeds give two different worlds."""
    repeatable: ClassVar[bool] = True
    """Whether a seed and the actions fix an episode. If not, a stopped run cannot be continued."""
    asks_once_per_unit: ClassVar[bool] = False
    """Whether a role decides at most once in each unit of the scenario's time."""
    learner_steps: ClassVar[int | None] = None
    """The default length of training for an agent that learns, if that is not `steps`."""
    presets: ClassVar[Mapping[str, Any]] = {}
    """In a user's scenario, a `Preset` for each agent's name besides the general ones."""
    tasks: ClassVar[Mapping[str, Task]] = {}
    """For `netduel bench`, by name."""
    has_features: ClassVar[bool] = True
    """False tells `netduel dataset` that playing a run again would give no rows for detectors."""
    export_params: ClassVar[Mapping[str, Any]] = {}
    """Values that make the program write what `exported_rows` reads, and change no result."""
    simulation_class: ClassVar[Any] = None
    """Where no program plays the episodes, a `Simulation` that takes this class and `Options`."""

    def __init__(self, params: P) -> None:
        self.params = params

    @classmethod
    def sources(cls) -> list[Path]:
        """Files that the results depend on, and that netduel cannot see being read."""
        return []

    @classmethod
    def exported_rows(cls, folder: Path, phase: Phase) -> "pa.RecordBatchReader | None":
        """A data set's rows from a run folder, if the program writes them in a file of its own."""
        return None

    def results_version(self) -> int:
        """The version that runs record. It is an earlier one where these parameters' results have
        not changed since, so that stored and published runs stay comparable."""
        return self.version

    def check_inputs(self) -> None:
        """Raises a UserError for a mistake that the parameters' own checks cannot see."""

    def unread_params(self) -> dict[str, str]:
        """The parameters that have no effect now, each with the setting that would give it one."""
        return {}

    def doubts(self) -> dict[str, str]:
        """By parameter, why a user may not set it so. Stored runs that have it still evaluate."""
        return {}

    def params_from_files(self) -> dict[str, Any]:
        """The values that the input files give to parameters which the user has left unset."""
        return {}

    def longest_evaluation(self) -> int | None:
        """The length that the input files allow, if each of their samples is used only once."""
        return None

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        """One must be named `eval`. Those of length 0 are skipped."""
        return [Phase("train", True, steps), Phase("eval", False, eval_steps)]

    def metrics_across_phases(self, by_phase: Mapping[str, Mapping[str, Any]]) -> Metrics:
        """Metrics of `eval` that need other phases, which `evaluate` and a duel do not play."""
        return {}

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        """The headline figure for the progress bar, from the series' means over the last steps."""
        return {self.curves[0]: means[self.curves[0]]}

    def duel_score(self) -> DuelScore:
        """The metric that a duel goes by, in a scenario where an agent can attack."""
        return DuelScore(self.headline[0], self.lower_is_better)

    @abstractmethod
    def roles(self) -> dict[str, Role]:
        """The roles that are asked under these parameters."""

    @abstractmethod
    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        """Sum a phase up. NaN is undefined, and AtLeast a value that was never reached."""


class Scenario(BaseScenario[P]):
    """Describes a program. Each episode gets a new instance, which may keep state."""

    program: ClassVar[str | None] = None
    """In a user's scenario: a CMakeLists.txt, a script on ns-3's bindings or an executable. The
    path starts at the file that sets it."""

    turn = 0
    """How many messages came before the one that `read` is given. It suits an Ask's id."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if program := vars(cls).get("program"):
            folder = Path(inspect.getfile(cls)).parent
            cls.program = os.path.normpath(folder / Path(program).expanduser())

    def check_inputs(self) -> None:
        self.program_settings()

    def program_settings(self) -> dict[str, Any]:
        """What the program is told. Reading the user's input files belongs here."""
        return self.params.model_dump()

    @abstractmethod
    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        """Turn a message into what is due and what has come in, by role, as copies."""

    @abstractmethod
    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        """Put the actions of the roles that were asked into the reply."""

    def totals(self, message: Message) -> dict[str, Any]:
        """Read an episode's last message. Over a phase, numbers add up and arrays are joined."""
        return message.totals()
