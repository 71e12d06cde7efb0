"""Gives a run's recording, and plays its `eval` phase again if it has none."""

import contextlib
import shutil
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from netduel.analysis.record import read_record
from netduel.analysis.replay.stretch import is_recorded
from netduel.experiments.evaluation import plan_evaluation
from netduel.experiments.loop import Progress
from netduel.experiments.run import execute
from netduel.interface import UserError
from netduel.staging import PARTIAL


@contextlib.contextmanager
def recorded_again(
    run: Path,
    scenario: str | None,
    agents: Mapping[str, str | None],
    near: Path,
    progress: Progress,
    timeout_s: float,
) -> Iterator[tuple[Path, str | None]]:
    """A recording of `eval` in a hidden folder, and a warning if its numbers are not the run's.

    The folder lies in `near`, since /tmp is often too small for it.
    """
    record = read_record(run)
    config, options = plan_evaluation(run, agents, {}, None, None, scenario)
    phases = record["config"]["phases"]
    place = [phase["name"] for phase in phases].index("eval")
    learned_later = any(phase["learn"] for phase in phases[place:])
    if learned_later and place == 0 and "trained_in" not in record:
        options["trained"] = {}  # eval began with new agents, and those saved are its outcome
    folder = near / (PARTIAL + uuid.uuid4().hex)
    try:
        again = execute(config, folder, progress, pcap=True, timeout_s=timeout_s, **options)
        if not is_recorded(folder):
            raise UserError(
                f"The scenario '{config.scenario}' records no packets or events, so there is "
                "nothing to replay. docs/replay.md shows how to add them."
            )
        yield folder, _difference(record, again, learned_later and bool(options["trained"]))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _difference(record: Mapping[str, Any], again: Mapping[str, Any], learned: bool) -> str | None:
    old, new = record["metrics"]["eval"], again["metrics"]["eval"]
    names = [*record["display"]["headline"], *old]
    name = next((name for name in names if name in new and old.get(name) != new[name]), None)
    if name is None:
        return None

    def digests(run: Mapping[str, Any]) -> dict[str, str]:
        return {key: digest for key, (_, digest) in run["config"]["files"].items()}

    if again["agents"] != record["agents"]:
        cause = "Another agent played."
    elif again["scenario"]["version"] != record["scenario"]["version"]:
        cause = "The scenario's version has changed since."
    elif digests(again) != digests(record):
        cause = "One of its input files has changed since."
    elif learned:
        cause = "The saved agent went on learning in or after that phase."
    else:
        cause = "The software or the machine may differ, or the agent may not save all its state."
    here, there = ("undefined" if v is None else f"{v:.10g}" for v in (new[name], old.get(name)))
    return (
        f"Playing eval again did not give the run's numbers: {name} is {here} here and {there} in "
        f"run.json. {cause} A run made with --pcap replays exactly."
    )
