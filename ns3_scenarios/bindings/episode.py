"""`netduel::Episode` (see episode.h) for Python, with NumPy views on its messages."""

import fnmatch
import functools
import json
import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from netduel.ns3_scenarios.bindings.loading import cpp

_TYPES = {"bool": "bool", "float32": "float", "float64": "double"} | {
    f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
_HELPERS = """
namespace netduel::bindings {
template <typename T> struct Field
{
    static Array<T> Observe(Link& link, std::string name, Shape shape)
    { return link.AddObservation<T>(name, shape); }
    static Array<T> Act(Link& link, std::string name, Shape shape)
    { return link.AddAction<T>(name, shape); }
    static List<T> Collect(Link& link, std::string name, size_t capacity, Shape row)
    { return link.AddList<T>(name, capacity, row); }
    static uintptr_t Address(const Array<T>& array)
    { return reinterpret_cast<uintptr_t>(array.All().data()); }
    static void Push(const List<T>& list, uintptr_t row, size_t width)
    { list.Push(std::span<const T>(reinterpret_cast<const T*>(row), width)); }
};
}"""


@functools.cache
def _field(dtype: np.dtype) -> Any:
    import cppyy

    if dtype.name not in _TYPES:
        raise TypeError(f"A message cannot hold {dtype}. Choose from: {', '.join(_TYPES)}.")
    cppyy.cppdef(_HELPERS)
    return cpp().netduel.bindings.Field[_TYPES[dtype.name]]


class Arrays:
    """Views on shared memory, by name. Assigning to a name copies into it."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._declared: dict[str, Callable[[], np.ndarray]] = {}
        self._views: dict[str, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._views:
            if name not in self._declared:
                raise KeyError(f"no {self._kind} '{name}' is declared, only {[*self._declared]}")
            self._views[name] = self._declared[name]()
        return self._views[name]

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        np.copyto(self[name], values, casting="same_kind")

    def _add(self, name: str, array: Any, shape: Sequence[int], dtype: np.dtype) -> None:
        def view() -> np.ndarray:
            address = _field(dtype).Address(array)
            layout = {"data": (address, False), "shape": tuple(shape), "typestr": dtype.str}
            return np.asarray(SimpleNamespace(__array_interface__=layout | {"version": 3}))

        self._declared[name] = view


class Episode:
    """Declare the messages, `open()`, `exchange()` at each step, and `finish()`.

    `fixed` are shell patterns for the ns-3 attributes that the script sets itself. A user's value
    for one of them would have no effect, so it is refused.
    """

    # The first ns-3 stream of each part of the world, as netduel::StreamBlock.
    TOPOLOGY, MOBILITY, TRAFFIC, CHANNEL, RADIOS, PROTOCOL, ATTACKER, DEFENDER = range(
        1_000_000, 9_000_000, 1_000_000
    )
    running: ClassVar[Any] = None
    """This process's `netduel::Episode`."""

    def __init__(self, fixed: Sequence[str] = ()) -> None:
        if self.running is None:
            raise SystemExit("This is a netduel scenario. Start it with 'netduel run'.")
        self.native = self.running
        """For C++ code that takes a `netduel::Episode`."""
        sent = json.loads(setting(self.native, "episode.json"))
        self.params = SimpleNamespace(**sent["params"])
        """The scenario's parameters, as its `program_settings` gave them."""
        self.length = int(setting(self.native, "episode.length"))
        """How long the episode lasts, in the scenario's own time."""
        self.observation, self.action = Arrays("observation"), Arrays("action")
        self.series, self.totals = Arrays("series"), Arrays("total")
        self._lists: dict[str, tuple[Any, np.dtype, tuple[int, ...]]] = {}
        self._recording: Any = None
        for name in sent["attributes"]:
            if any(fnmatch.fnmatchcase(name, pattern) for pattern in fixed):
                self.refuse(f"The scenario sets {name} itself. Use its parameters instead.")

    def add_observation(
        self, name: str, shape: Sequence[int] = (), dtype: DTypeLike = np.float32
    ) -> None:
        """An array for the description's `read`. It keeps its values between steps."""
        kind = np.dtype(dtype)
        array = _field(kind).Observe(self.native, _checked(name), _shape(shape))
        self.observation._add(name, array, shape, kind)

    def add_action(self, name: str, shape: Sequence[int] = (), dtype: DTypeLike = np.int64) -> None:
        """An array from the description's `write`."""
        kind = np.dtype(dtype)
        array = _field(kind).Act(self.native, _checked(name), _shape(shape))
        self.action._add(name, array, shape, kind)

    def add_series(self, name: str) -> None:
        """A number that is recorded at every step. It starts each step at zero."""
        self.series._add(name, self.native.AddSeries(_checked(name)), (), np.dtype(float))

    def add_total(self, name: str) -> None:
        """A number that is read once, after `finish`."""
        self.totals._add(name, self.native.AddTotal(_checked(name)), (), np.dtype(float))

    def add_list(
        self, name: str, capacity: int, row: Sequence[int] = (), dtype: DTypeLike = np.float64
    ) -> None:
        """Rows that `push` piles up until the next exchange."""
        kind = np.dtype(dtype)
        rows = _field(kind).Collect(self.native, _checked(name), capacity, _shape(row))
        self._lists[name] = (rows, kind, tuple(row))

    def push(self, name: str, row: ArrayLike) -> None:
        """Adds a row to the list of this name."""
        rows, kind, shape = self._lists[name]
        values = np.ascontiguousarray(row, kind).reshape(shape)
        _field(kind).Push(rows, values.ctypes.data, math.prod(shape))

    def open(self) -> None:
        """Ends the declarations. From here on the arrays can be used."""
        self.native.Open()

    def exchange(self, clock: float) -> None:
        """Sends the observation and waits for the action. `clock` is the scenario's own time."""
        self.native.Exchange(clock)

    def finish(self, clock: float) -> None:
        """Sends the last observation and the totals. Call it before `Simulator.Destroy()`."""
        self.native.Finish(clock)

    def recording(self) -> Any:
        """The episode's `netduel::Recording`, for packets' fates and replays."""
        if self._recording is None:
            self._recording = cpp().netduel.Recording(self.native)
            self._recording.__python_owns__ = False  # the simulator calls it until the end
        return self._recording

    def refuse(self, reason: str) -> NoReturn:
        """Ends the episode because of the user's input, which netduel shows as an error."""
        self.native.Refuse(reason)
        raise AssertionError("Refuse() ends the process")


def setting(native: Any, name: str) -> str:
    """One of the settings that a `netduel::Episode` was sent, as text."""
    return str(native.GetSettings().GetAll().at(name))


def _shape(shape: Sequence[int]) -> Any:
    vector = cpp().netduel.Shape()
    for length in shape:
        vector.push_back(int(length))
    return vector


def _checked(name: str) -> str:
    if name.split() != [name]:
        raise ValueError(f"A field's name must be one word, not {name!r}.")
    return name
