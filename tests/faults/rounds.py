"""Harms commands at random moments: python tests/faults/rounds.py campaign=9 run=6 [seed=0]

Each word gives the number of rounds for `campaign`, `run`, `bench`, `dataset` or `continued`. The
last kind takes the scenarios in turn, and kills a run three times before it lets it finish.

It moves into namespaces of its own, where it inherits every orphan and has a small disk to fill.
Commands are forks of this process, so that the moments fall in their work and not in imports.
"""

import collections
import contextlib
import importlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

ISOLATE = ["unshare", "--map-root-user", "--mount", "--pid", "--kill-child", "--mount-proc"]
PATIENCE_S = 120
TIMEOUT_S = 2
CAMPAIGN = """
scenario = "jamming"
agents = ["follow", "random"]
seeds = 2
steps = 150
eval_steps = 150
timeout_s = {}
"""
CAMPAIGN_IMPORTS = [
    "netduel.analysis.report.page",
    "netduel.cli.display",
    "netduel.experiments.dataset",
    "netduel.experiments.plans.campaign",
    "netduel.experiments.runner",
    "netduel.ns3_scenarios.jamming",
    "rich.progress",
]
RUN_IMPORTS = [
    "netduel.py_agents.dqn",
    "netduel.store.run_folder",
    "torch._dynamo",
]
SWARM = "--set=nodes=15 --set=area_m=800 --set=warm_up_s=2"
FIELD = "--set=nodes=12 --set=head_share=0.25"
CONTINUED = [
    "jamming --agent=mjada --attacker=dqn --steps=1200 --eval-steps=500 --episode-steps=500 "
    "--vary=sensing_error_db=0..9",
    f"leach --agent=ppo --steps=500 --eval-steps=150 --set=agent.rollout=50 {FIELD}",
    f"intrusion --eval-steps=30000 --set=malicious=4 {FIELD}",
    "spoofing --agent=ddpg-fast --attacker=ppo --steps=500 --eval-steps=200 --set=change_at=400",
    f"routing --agent=dtgr --steps=50 --eval-steps=15 --episode-steps=20 {SWARM}",
    "deception --steps=330 --eval-steps=40 --set=stage_s=20 --set=pool=8 --set=chains=[1]",
    "wifi --agent=dqn --attacker=ppo --steps=300 --eval-steps=60 --episode-steps=100",
]
RUN_FAULTS = ["kill simulator", "kill command", "stop simulator", "pause", "ctrl-c", "fill disk"]
CAMPAIGN_FAULTS = [*RUN_FAULTS, "kill agent", "stop agent", "kill helper"]
FAULTS = {
    "campaign": CAMPAIGN_FAULTS,
    "bench": [fault for fault in CAMPAIGN_FAULTS if "stop" not in fault],  # it would wait 300 s
    "dataset": CAMPAIGN_FAULTS,
    "run": RUN_FAULTS,
}
RESULTS = {"campaign": 4, "bench": 10, "dataset": 1, "run": 1}


def parents():
    found = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            found[int(file.parent.name)] = int(file.read_text().rpartition(")")[2].split()[1])
    return found


def victims(kind, command):
    """A campaign's helpers are its children, and its agents are theirs."""
    tree, by_kind = parents(), collections.defaultdict(list)
    for pid, parent in tree.items():
        with contextlib.suppress(OSError):
            if Path(f"/proc/{pid}/comm").read_text() == "jamming\n":
                by_kind["simulator"].append(pid)
            elif pid == command:
                by_kind["command"].append(pid)
            elif pid != 1:
                by_kind["helper" if parent == command else "agent"].append(pid)
    return sorted(by_kind[kind] if kind else tree.keys() - {1})


class Arena:
    def __init__(self, folder, seed):
        self.folder, self.disk, self.rng = folder, folder / "disk", random.Random(seed)
        self.disk.mkdir()
        for place in (self.disk, "/dev/shm"):
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", place], check=True)
        self.out, self.log = self.disk / "out", folder / "log"

    def start(self, kind, timeout_s):
        grid, runs = self.folder / "grid.toml", self.folder / "runs"
        grid.write_text(CAMPAIGN.format(timeout_s))
        if kind == "dataset" and not runs.exists():
            assert self.await_all(self.launch(["campaign", grid, f"--out={runs}"])) == 0
        line = {
            "campaign": f"{grid} --jobs=2",
            "bench": "jamming --agent=follow --quick --task=hard --jobs=2",
            "dataset": f"{runs} --transitions --csv --jobs=2 --timeout={timeout_s}",
            "run": f"jamming --agent=dqn --steps=200 --eval-steps=100 --pcap --timeout={timeout_s}",
        }[kind]
        return self.launch([kind, *line.split(), f"--out={self.out}"])

    def launch(self, words):
        from netduel.cli import main

        sys.stdout.flush()
        if pid := os.fork():
            os.setpgid(pid, pid)
            return pid
        status = 0
        try:
            os.setpgid(0, 0)
            with self.log.open("w") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            sys.argv = ["netduel", *map(str, words)]
            main()
        except SystemExit as end:
            status = end.code
        except KeyboardInterrupt:  # before main() or after it
            status = 130
        except BaseException:
            status = 1
            traceback.print_exc()
        finally:
            os._exit(status or 0)

    def await_all(self, command):
        """The command's exit status, once no process is left."""
        deadline, status = time.monotonic() + PATIENCE_S, None
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, code = os.waitpid(-1, os.WNOHANG)
                status = os.waitstatus_to_exitcode(code) if pid == command else status
                assert time.monotonic() < deadline, "a hang" if status is None else "an orphan"
                time.sleep(0 if pid else 0.005)
        return status

    def results(self, folder=None):
        """Every file of every folder that passes for a result, but for its timing."""
        found = {}
        for record in (folder or self.disk).rglob("run.json"):
            if ".partial-" not in str(record):
                files = {file.name: file.read_bytes() for file in record.parent.iterdir()}
                files["run.json"] = json.loads(files["run.json"]) | {"timing": None}
                found[record.parent] = files
        if (scores := self.out / "bench.json").exists() and '"score"' in scores.read_text():
            found[scores] = re.sub(r'"cpu_s": .*', "", scores.read_text())
        if (self.out / "README.md").exists():
            found[self.out] = {f: f.read_bytes() for f in self.out.rglob("*") if f.is_file()}
        return found

    def clear(self):
        for path in self.disk.iterdir():
            shutil.rmtree(path)

    def undisturbed(self, kind):
        before = time.monotonic()
        assert self.await_all(self.start(kind, 300)) == 0, self.log.read_text()
        return time.monotonic() - before

    def harm(self, fault, command):
        """False if the command ended before there was anything to harm."""
        action, _, kind = fault.partition(" ")
        ended = os.WEXITED | os.WNOHANG | os.WNOWAIT
        while not os.waitid(os.P_PID, command, ended):
            if action == "fill":
                with contextlib.suppress(OSError):
                    (self.disk / "ballast").write_bytes(bytes(2**21))
                return True
            if action == "ctrl-c":
                os.killpg(command, signal.SIGINT)
                return True
            with contextlib.suppress(IndexError, ProcessLookupError):
                victim = self.rng.choice(victims(kind, command))
                os.kill(victim, signal.SIGKILL if action == "kill" else signal.SIGSTOP)
                if action == "pause":
                    time.sleep(0.2)
                    os.kill(victim, signal.SIGCONT)
                return True
            time.sleep(0.005)
        return False

    def play(self, kind, rounds):
        if not rounds:
            return
        self.undisturbed(kind)
        self.clear()
        seconds, expected, tally = self.undisturbed(kind), self.results(), collections.Counter()
        assert len(expected) == RESULTS[kind]
        faults = FAULTS[kind]
        while (done := tally.total()) < rounds:
            self.clear()
            fault = faults[done % len(faults)]
            command = self.start(kind, TIMEOUT_S)
            time.sleep(self.rng.uniform(0, seconds))
            if not self.harm(fault, command):
                seconds *= 0.9
                self.await_all(command)
                continue
            seconds *= 1.01
            try:
                tally[fault, self.check(kind, command, expected)] += 1
            except AssertionError as error:
                sys.exit(f"Round {done}, {fault}: {error}\n{self.log.read_text()}")
            if tally.total() % 50 == 0:
                print(f"{tally.total()} of {rounds}", file=sys.stderr)
        self.clear()
        for (fault, outcome), count in sorted(tally.items()):
            print(f"{kind}, {fault}, {outcome}: {count}")

    def check(self, kind, command, expected):
        status = self.await_all(command)
        (self.disk / "ballast").unlink(missing_ok=True)
        assert not any(Path("/dev/shm").iterdir()), "something is left in shared memory"
        assert "Traceback" not in self.log.read_text(), "a traceback"
        found = self.results()
        wrong = [str(place) for place, files in found.items() if expected.get(place) != files]
        assert not wrong, f"wrong results in {wrong}"
        assert status != 0 or found == expected, "success without the results"
        if status != 0 and (kind in ("campaign", "bench") or not found):
            self.undisturbed(kind)
            assert self.results() == expected, "the resumed results differ"
        return "unharmed" if status == 0 else "resumed"

    def continue_runs(self, rounds):
        """On the real disk, since a replay buffer would fill the small one."""
        out, expected, tally = self.folder / "continued" / "out", {}, collections.Counter()
        for number in range(rounds):
            line = CONTINUED[number % len(CONTINUED)]
            words = ["run", *line.split(), "--pcap", "--checkpoint-every=0.2", f"--out={out}"]
            if line not in expected:
                before = time.monotonic()
                assert self.await_all(self.launch(words)) == 0, self.log.read_text()
                expected[line] = self.results(out.parent), time.monotonic() - before
                shutil.rmtree(out)
            files, seconds = expected[line]
            logs, kills = "", 0
            while kills < 3:
                command = self.launch(words)
                time.sleep(self.rng.uniform(0.1, 0.3 + 0.15 * kills) * seconds)
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(
                        command, self.rng.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
                    )
                self.await_all(command)
                logs, kills = logs + self.log.read_text(), kills + 1
                if out.exists():  # it ended before the kill
                    shutil.rmtree(out.parent)
                    logs, kills, seconds = "", 0, 0.8 * seconds
            status = self.await_all(self.launch(words))
            logs += self.log.read_text()
            is_right = self.results(out.parent) == files and [*out.parent.glob("[!.]*")] == [out]
            if status or not is_right or "Traceback" in logs or "starts again" in logs:
                sys.exit(f"Round {number}, {line}: status {status}, right: {is_right}\n{logs}")
            tally[line.split()[0]] += logs.count("Continuing from")
            shutil.rmtree(out.parent)
        for scenario, count in tally.items():
            print(f"{scenario}, continued from a checkpoint: {count}")


def main(seed=0, continued=0, run=0, **rounds):
    for name in CAMPAIGN_IMPORTS:
        importlib.import_module(name)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir = os.environ["TMPDIR"] = folder
        arena = Arena(Path(folder), seed)
        try:
            for kind, count in rounds.items():
                arena.play(kind, count)
            for name in RUN_IMPORTS:  # a campaign would load these in its fork server too
                importlib.import_module(name)
            arena.play("run", run)
            arena.continue_runs(continued)
        finally:
            subprocess.run(["umount", "--lazy", arena.disk], check=True)


if __name__ == "__main__":
    if os.getpid() != 1:
        os.execvp("unshare", [*ISOLATE, sys.executable, *sys.argv])
    main(**{name: int(count) for name, count in (word.split("=") for word in sys.argv[1:])})
