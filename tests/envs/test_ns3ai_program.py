"""The struct and vector interfaces, and the life of an upstream program's process."""

import ctypes
import os
import signal
import struct
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import netduel
from netduel.bridge.segment import Segment

TERMS = [("a", "u1"), ("b", "f8")]


@pytest.fixture
def name():
    """A segment's name that the program fixes, and that no test may leave behind."""
    name = f"netduel test {uuid.uuid4().hex}"
    yield name
    assert not Path("/dev/shm", name).exists()


@pytest.fixture
def program(peer, name, tmp_path):
    made = []

    def program(command=(peer,), observation=TERMS, settings=(), **options):
        options = {"segment": name, "log": tmp_path / "log"} | options
        fixed = {} if "segment_setting" in options else {"segment": name}
        made.append(
            netduel.ns3ai_program(
                command, fixed | dict(settings), observation=observation, action="f8", **options
            )
        )
        return made[-1]

    yield program
    for each in made:
        each.close()


def add_up(program):
    program.start()
    seen = []
    while program.receive():
        seen.append(program.observation["a"].tolist())
        program.action[...] = program.observation["a"] + program.observation["b"]
        program.send()
    return seen


class Terms(ctypes.Structure):
    _fields_ = (("a", ctypes.c_uint8), ("b", ctypes.c_double))


@pytest.mark.parametrize("observation", [TERMS, Terms])
@pytest.mark.parametrize("fault", ["none", "no-flag"])
def test_structs_go_both_ways_in_every_episode(program, tmp_path, observation, fault):
    adder = program(observation=observation, settings={"steps": 2, "fault": fault})
    assert [add_up(adder), add_up(adder)] == [[0, 1], [0, 1]]
    assert (tmp_path / "log").read_text() == "0.5 1.5 0.5 1.5 "


def test_either_side_may_resize_its_vector(program, tmp_path):
    adder = program(settings={"mode": "vector", "steps": 2}, vector_size=1)
    adder.start()
    while adder.receive():
        adder.resize_action(len(adder.observation))
        adder.action[:] = adder.observation["a"] + adder.observation["b"]
        adder.send()
    assert (tmp_path / "log").read_text() == "0 0.5 0 0.5 1.5 "
    with pytest.raises(netduel.UserError, match="holds from 0 to"):
        adder.resize_action(10**9)


def test_a_program_may_send_without_asking(program):
    listener = program(settings={"mode": "monologue"})
    listener.start()
    assert [int(listener.observation["a"]) for _ in iter(listener.receive, False)] == [0, 1, 2]


def test_a_program_may_receive_before_it_sends(program, tmp_path):
    adder = program(settings={"mode": "listener", "steps": 1}, timeout_s=20)
    adder.start()
    adder.action[...] = 7
    adder.send()
    assert adder.receive()
    adder.send()
    assert not adder.receive() and (tmp_path / "log").read_text() == "7 7 "


def test_a_program_that_creates_the_segment_is_refused_and_leaves_none(program):
    with pytest.raises(netduel.UserError, match=r"SetIsMemoryCreator\(false\)"):
        program(settings={"fault": "creator"}, timeout_s=20).start()
    assert add_up(program()) == [0, 1, 2]


def test_a_program_of_the_shmget_branch_is_refused_and_leaves_no_memory(program):
    key = 1 + uuid.uuid4().int % 2**30
    with pytest.raises(netduel.UserError, match="shmget"):
        program(settings={"fault": "shmget", "key": key}, timeout_s=20).start()
    assert f"{key} " not in Path("/proc/sysvipc/shm").read_text()


def test_the_objects_may_have_other_names(program):
    names = {"observation": "b", "action": "a", "sync": "the longest name"}
    assert add_up(program(settings=names, names=[*names.values()])) == [0, 1, 2]


def find_as_new_boost(memory, name):
    """Boost 1.87's look-up, which Debian's Boost cannot stand in for."""

    def follow(at):
        (distance,) = struct.unpack_from("<q", memory, at)
        return None if distance == 1 else at + distance

    node = follow(160)
    while node:
        size = struct.unpack_from("<Q", memory, node + 24)[0] >> 2
        at = node + 32 + size + size % 2
        (length,) = struct.unpack_from("<H", memory, at)
        found = (length, bytes(memory[at + 2 :][:length]))
        if found == (len(name), name):
            return node + 32, size
        node = follow(node + (8 if (len(name), name) < found else 16))


@given(
    st.lists(st.binary(min_size=1, max_size=40), min_size=3, max_size=3, unique=True),
    st.integers(1, 2000),
    st.integers(1, 2000),
)
def test_a_new_boost_finds_any_names_and_sizes(names, observed, acted):
    shared = Segment(observed, acted, tuple(names))
    os.close(shared.fd)
    for name, size in zip(names, (observed, acted, 5), strict=True):
        assert find_as_new_boost(shared.bytes, name) == (shared.offsets[name], size)


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"fault": "crash"}, {}, "(?s)killed by signal 9.*last words"),
        ({"status": 7}, {}, "exited with status 7"),  # although it set the finish flag
        ({"fault": "hang"}, {"timeout_s": 0.3}, "did not answer within 0.3 s"),
        ({"after": "never"}, {"timeout_s": 0.3}, "did not answer within 0.3 s"),
        ({}, {"command": ["true"]}, "status 0 before its first message"),
        ({}, {"observation": [("a", "u1"), ("b", "f4")]}, "wrote past the 8 bytes"),
        ({}, {"vector_size": 1}, "leave vector_size out"),
    ],
)
def test_a_failure_is_an_error_with_its_cause(program, settings, options, message):
    with pytest.raises(netduel.SimulatorError, match=message):
        add_up(program(settings=settings, **options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": "./ns3 run x"}, "list of arguments"),
        ({"command": ["./missing"]}, "missing: No such file"),
        ({"observation": [("a", "nonsense")]}, "does not describe a C struct"),
        ({"names": ["a", "a", "b"]}, "three different names"),
        ({"segment": "../elsewhere"}, "no slash"),
        ({"seed_setting": "run", "settings": {"run": 1}}, "leave it unset"),
    ],
)
def test_a_mistake_is_named(program, options, message):
    with pytest.raises(netduel.UserError, match=message):
        program(**options).start()


def test_a_talkative_program_is_never_blocked(program):
    assert add_up(program(settings={"fault": "talk"}, log=None)) == [0, 1, 2]


def test_settings_follow_two_dashes_under_ns3_run(program, peer, name, tmp_path):
    script = tmp_path / "ns3"
    script.write_text(f'#!/bin/sh\necho "$NS_GLOBAL_VALUE $*" > arguments\nshift 3\n{peer} "$@"\n')
    script.chmod(0o755)
    settings = {"note": "a b; $HOME"}
    program(["./ns3", "run", "adder"], settings=settings, cwd=tmp_path, seed_setting="run").start(5)
    expected = f"RngRun=5 run adder -- --segment={name} --note=a b; $HOME --run=5\n"
    assert (tmp_path / "arguments").read_text() == expected


def test_runs_that_share_a_name_each_get_their_own_program(program):
    adders = [program(settings={"steps": steps}) for steps in range(1, 5)]
    with ThreadPoolExecutor(4) as pool:
        assert [*map(len, pool.map(add_up, adders))] == [1, 2, 3, 4]


def test_only_a_fixed_name_makes_a_start_wait_for_another(program, name, processes, tmp_path):
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(add_up, program(settings={"after": tmp_path / "go"}))
        try:
            processes.wait_until(Path("/dev/shm", name).exists)
            assert add_up(program(segment_setting="segment")) == [0, 1, 2]
            with pytest.raises(netduel.SimulatorError, match="Another run has held"):
                program(timeout_s=0.3).start()
        finally:
            (tmp_path / "go").touch()
        assert slow.result() == [0, 1, 2]


def test_another_agents_segment_is_left_alone(program, name):
    theirs = Path("/dev/shm", name)
    theirs.write_text("theirs")
    try:
        with pytest.raises(netduel.UserError, match="remove the file"):
            program().start()
        assert theirs.read_text() == "theirs"
    finally:
        theirs.unlink()


def test_a_killed_agent_leaves_no_process_and_no_name(peer, name, processes):
    # Through a shell, as under `./ns3 run`, and killed while the segment still has its name.
    command = ["sh", "-c", f"{peer} --after=never; true"]
    code = (
        "from netduel.bridge.ns3ai.program import Program;"
        f"Program({command!r}, observation='f8', action='f8', segment={name!r}).start()"
    )
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True) as agent:
        try:
            processes.wait_until(lambda: len(processes.below(agent.pid)) == 3)
            below = processes.below(agent.pid)
            assert Path("/dev/shm", name).exists()
        finally:
            os.killpg(agent.pid, signal.SIGKILL)
    processes.wait_for_end(below)
