import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from netduel.bridge.simulator import Simulator
from netduel.bridge.wait_timer import is_debugged
from netduel.installed import PROGRAMS
from netduel.interface import SimulatorError, UserError

PEER = [str(PROGRAMS / "bridge_peer")]
PLAIN = {"fault": "none", "size": 1, "steps": 5, "delay_us": 0}
needs_gdb = pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")


@pytest.fixture
def simulator():
    simulator = Simulator(PEER, timeout_s=30)
    yield simulator
    simulator.close()


def play(simulator, **settings):
    running = simulator.start(PLAIN | settings)
    while running:
        simulator.action["action"] = 2
        running = simulator.exchange()
    return simulator.observation.totals()["sum"]


def test_messages_are_sized_by_their_declaration(simulator):
    simulator.start(PLAIN | {"size": 100_000})
    for step in range(1, 5):
        sent = np.random.default_rng(step).random(100_000)
        simulator.action["action"] = sent
        assert simulator.exchange()
        assert (simulator.observation["echo"] == sent).all()
        assert simulator.observation["rows"].tolist() == [[i, -i] for i in range(step % 4)]
        assert simulator.observation.series() == {"step": step}
    assert not simulator.exchange()
    with pytest.raises(UserError, match="Reset"):
        simulator.exchange()


def test_a_field_that_differs_from_the_declaration_is_an_error(simulator):
    simulator.start(PLAIN | {"size": 3})
    with pytest.raises(KeyError, match="declares no 'actoin', only action"):
        simulator.action["actoin"] = 1
    with pytest.raises(ValueError, match="shape"):
        simulator.action["action"] = [1, 2]
    with pytest.raises(TypeError):
        simulator.observation["rows"] = 0.5


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("exit-7", r"status 7\..*\nlast words"),
        ("exit-0", "without Finish"),
        ("abort", r"signal 6.*\nlast words"),
        ("fail-after-finish", "status 7"),
        ("overflow", "'rows' is over its capacity"),
    ],
)
def test_a_failure_is_reported_and_the_next_episode_works(simulator, fault, message):
    with pytest.raises(SimulatorError, match=message):
        play(simulator, fault=fault)
    assert play(simulator) == 10


def test_a_refusal_is_the_users_error(simulator):
    with pytest.raises(UserError, match=r"^that will not do$"):
        play(simulator, fault="refuse")


def test_a_program_that_is_no_scenario_is_reported():
    with pytest.raises(SimulatorError, match=r"status 3.*\nhello"):
        Simulator(["sh", "-c", "echo hello; exit 3"]).start({})


@pytest.mark.parametrize("fault", ["hang", "never-open"])
def test_a_silent_simulator_runs_out_of_time_and_is_ended(fault, processes):
    before = set(processes.below(os.getpid()))
    with pytest.raises(SimulatorError, match=r"did not answer within 0\.5 s"):
        play(Simulator(PEER, timeout_s=0.5), fault=fault)
    processes.wait_until(lambda: set(processes.below(os.getpid())) <= before, 20)


@pytest.mark.parametrize("victim", ["episode", "server"])
def test_a_killed_simulator_is_reported(simulator, victim, processes):
    simulator.start(PLAIN | {"fault": "hang"})
    episode = simulator.pid
    server = next(p for p in processes.below(os.getpid()) if episode in processes.below(p))
    threading.Timer(0.1, os.kill, [episode if victim == "episode" else server, 9]).start()
    with pytest.raises(SimulatorError, match="signal 9"):
        simulator.exchange()
    processes.wait_for_end([episode, server])


def test_a_talkative_simulator_does_not_block(simulator):
    assert play(simulator, fault="chatter") == 10


def test_an_abandoned_episode_leaves_nothing_for_the_next(simulator, processes):
    play(simulator)
    descriptors = len(list(Path("/proc/self/fd").iterdir()))
    for i in range(200):
        simulator.start(PLAIN)
        old = simulator.pid
        for _ in range(i % 3):
            simulator.action["action"] = 100
            simulator.exchange()
        assert play(simulator) == 10
        assert not processes.is_alive(old)
    assert len(list(Path("/proc/self/fd").iterdir())) <= descriptors


def test_the_simulator_outlives_the_thread_that_started_it(simulator):
    thread = threading.Thread(target=simulator.start, args=[PLAIN])
    thread.start()
    thread.join()
    time.sleep(0.1)
    assert simulator.exchange()


def agent_process(settings, timeout_s):
    code = f"""
import os
from netduel.bridge.simulator import Simulator
simulator = Simulator({PEER}, timeout_s={timeout_s})
simulator.start({PLAIN | settings})
if not (bystander := os.fork()):  # holds copies of the agent's descriptors
    os.read(0, 1)
    os._exit(0)
print(simulator.pid, bystander, flush=True)
while simulator.exchange():
    pass
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    agent = subprocess.Popen([sys.executable, "-c", code], **pipes)
    return agent, *map(int, agent.stdout.readline().split())


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_agent_leaves_nothing_behind(how, processes):
    agent, episode, bystander = agent_process({"fault": "hang"}, 60)
    with agent:
        simulators = set(processes.below(agent.pid)) - {bystander}
        assert len(simulators) == 2
        mappings = Path(f"/proc/{episode}/maps").read_text()
        assert "memfd:netduel" in mappings and "/dev/shm" not in mappings
        agent.send_signal(how)
        processes.wait_for_end([agent.pid, *simulators])


def test_time_spent_suspended_does_not_count():
    agent, episode, _ = agent_process({"steps": 3, "delay_us": 200_000}, 2)
    with agent:
        time.sleep(0.1)
        for how, pause in [(signal.SIGSTOP, 2.5), (signal.SIGCONT, 0)]:
            os.kill(agent.pid, how)
            time.sleep(0.2)
            os.kill(episode, how)
            time.sleep(pause)
        assert agent.wait(60) == 0


@needs_gdb
def test_an_episode_runs_in_gdb(capfd):
    commands = ["set follow-fork-mode child", "break usleep", "run", "shell sleep 1", "delete", "c"]
    gdb = ["gdb", "-batch", "-nx", "-iex", "set breakpoint pending on"]
    gdb += [word for command in commands for word in ("-ex", command)]
    simulator = Simulator(PEER, timeout_s=0.3, wrapper=[*gdb, "--args"])
    assert [play(simulator, delay_us=1) for _ in range(2)] == [10, 10]
    simulator.close()
    assert capfd.readouterr().out.count("hit Breakpoint 1") == 2


@needs_gdb
def test_time_in_an_attached_debugger_does_not_count(processes):
    simulator = Simulator(PEER, timeout_s=1.5)
    simulator.start(PLAIN)
    command = ["gdb", "-batch", "-nx", "-p", str(simulator.pid), "-ex", "shell sleep 2.5"]
    with subprocess.Popen(command) as gdb:
        processes.wait_until(lambda: is_debugged(simulator.pid) or gdb.poll() is not None)
        if gdb.poll() is not None:
            pytest.skip("this system does not let gdb attach")
        assert simulator.exchange()
    simulator.close()
