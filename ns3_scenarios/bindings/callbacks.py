"""Python functions as ns-3 callbacks and events.

cppyy compiles a wrapper for each Python function that C++ is given, in every episode anew, and
refuses some signatures. So C++ calls one C function, with a number that says which Python function
is meant and the addresses of the arguments.
"""

import ctypes
import functools
import itertools
from collections.abc import Callable
from typing import Any

from netduel.ns3_scenarios.bindings.ending import fail
from netduel.ns3_scenarios.bindings.loading import cpp

_functions: dict[int, Callable[[int], object]] = {}
_numbers = itertools.count()


def callback(function: Callable[..., object], *types: str) -> Any:
    """An `ns3::Callback<void, types...>`."""
    compiled = _compile(types)
    readers = [getattr(compiled, f"Read{index}") for index in range(len(types))]
    number = next(_numbers)
    _functions[number] = lambda arguments: function(*[read(arguments) for read in readers])
    return compiled.Bind(number)


def schedule(delay: Any, function: Callable[..., object], *arguments: object) -> Any:
    """As `Simulator::Schedule`. Gives the event's id."""

    def once(_: int) -> None:
        del _functions[number]
        function(*arguments)

    _functions[number := next(_numbers)] = once
    return _compile(()).Schedule(delay, number)


def _dispatch(number: int, arguments: int) -> None:
    try:
        _functions[number](arguments)
    except BaseException as error:  # it cannot travel through ns-3's own frames
        fail(error)


_DISPATCH = ctypes.CFUNCTYPE(None, ctypes.c_long, ctypes.c_size_t)(_dispatch)


@functools.cache
def _compile(types: tuple[str, ...]) -> Any:
    import cppyy

    name = f"netduel_callback_{next(_numbers)}"
    numbered = list(enumerate(types))
    readers = "".join(
        f"""{kind} Read{i}(uintptr_t all)
            {{ return *((std::remove_reference_t<{kind}>**)all)[{i}]; }}"""
        for i, kind in numbered
    )
    events = """EventId Schedule(const Time& delay, long number)
                { return Simulator::Schedule(delay, [number] { Call(number, nullptr); }); }"""
    made = f"Callback<{', '.join(['void', *types])}>"
    cppyy.cppdef(
        f"""namespace {name} {{
        using namespace ns3;
        void Call(long number, const void** all)
        {{ ((void (*)(long, const void**)){ctypes.cast(_DISPATCH, ctypes.c_void_p).value}UL)
           (number, all); }}
        {made} Bind(long number)
        {{
            return {made}([number]({", ".join(f"{kind} a{i}" for i, kind in numbered)}) {{
                const void* all[]{{{"".join(f"std::addressof(a{i}), " for i, _ in numbered)} 0}};
                Call(number, all);
            }});
        }}
        {readers or events}
        }}"""
    )
    return getattr(cpp(), name)
