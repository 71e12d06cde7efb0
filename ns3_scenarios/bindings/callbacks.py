"""Python functions as ns-3 callbacks and events.

cppyy compiles a wrapper for each Python function that C++ is given, in every episode anew. So C++
gets one dispatcher for each signature, and a number that says which function is meant.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

from netduel.ns3_scenarios.bindings.ending import fail
from netduel.ns3_scenarios.bindings.loading import cpp

_functions: dict[int, Callable[..., object]] = {}
_numbers = itertools.count()


def callback(function: Callable[..., object], *types: str) -> Any:
    """An `ns3::Callback<void, types...>`. Its arguments are valid only during the call."""
    _functions[number := next(_numbers)] = function
    return _dispatcher(types).Bind(number)


def schedule(delay: Any, function: Callable[..., object], *arguments: object) -> Any:
    """As `Simulator::Schedule`. Gives the event's id."""

    def once() -> None:
        del _functions[number]
        function(*arguments)

    _functions[number := next(_numbers)] = once
    return _dispatcher(()).Schedule(delay, number)


def _dispatch(number: int, *arguments: object) -> None:
    try:
        _functions[number](*arguments)
    except BaseException as error:  # it cannot travel through ns-3's own frames
        fail(error)


@functools.cache
def _dispatcher(types: tuple[str, ...]) -> Any:
    import cppyy

    name = f"netduel_dispatcher_{next(_numbers)}"
    listed = "".join(f", {kind}" for kind in types)
    declared = ", ".join(f"{kind} a{index}" for index, kind in enumerate(types))
    passed = "".join(f", a{index}" for index in range(len(types)))
    events = """EventId Schedule(const Time& delay, long number)
                { return Simulator::Schedule(delay, [number] { call(number); }); }"""
    cppyy.cppdef(
        f"""namespace {name} {{
        using namespace ns3;
        std::function<void(long{listed})> call;
        void Set(std::function<void(long{listed})> function) {{ call = function; }}
        Callback<void{listed}> Bind(long number)
        {{ return Callback<void{listed}>([number]({declared}) {{ call(number{passed}); }}); }}
        {"" if types else events}
        }}"""
    )
    dispatcher = getattr(cpp(), name)
    dispatcher.Set(_dispatch)
    return dispatcher
