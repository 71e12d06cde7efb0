"""Brings the content of an earlier format up to the present one. No stored file is rewritten."""

import copy
from typing import Any

from netduel.interface import DEFENDER, MODEL
from netduel.store.spec import SCENARIO

_OF_SCENARIO = "scenario.file."
# Format 1 handed the game's model to every agent in these scenarios. Of ours, these read it.
_READ_THE_MODEL = {
    "deception": ("best-fixed", "myopic", "scaled", "oracle"),
    "intrusion": ("nash", "pi"),
}


def upgrade_record(record: dict[str, Any]) -> dict[str, Any]:
    """The content of a run.json or a failure.json."""
    return _from_format_1(copy.deepcopy(record)) if record["format"] == 1 else record


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    config = record["config"]
    agents, readers = config["agents"], _READ_THE_MODEL.get(record["scenario"]["name"])
    for agent in agents.values():
        is_users = agent["use"].startswith("/")
        agent["algorithm"] = agent["use"] if is_users else None
        agent["given"] = [MODEL] if readers and (is_users or agent["use"] in readers) else []

    config["release"] = record["versions"]["netduel"]
    config["code"] = {part: {"files": {}} for part in (SCENARIO, *agents)}
    files, config["files"] = config["files"], {}
    for key, (path, digest) in files.items():
        part, _, name = key.partition(".")
        if key.startswith(_OF_SCENARIO):
            name = key.removeprefix(_OF_SCENARIO)
        elif part not in agents or name in agents[part]["settings"]:
            config["files"][path] = digest
            continue
        config["code"][part]["files"][name] = {"path": path, "digest": digest}

    if origin := record.get("trained_in"):
        # Only the seed, the length and the parameters of the training were recorded.
        run = {key: record[key] for key in ("scenario", "display")} | copy.deepcopy(config)
        run |= {"seed": origin["seed"], "params": origin["params"]}
        train = {"name": "train", "learn": True, "length": origin["steps"]}
        run["phases"] = [train] if origin["steps"] else []
        saved = DEFENDER in record.get("saved_agents", ())
        agents[DEFENDER]["trained"] = {"run": run, "saved": saved}
    if "metrics" in record:
        record["episodes"] = {
            p["name"]: -(-p["length"] // (p["episode_length"] or p["length"]))
            for p in config["phases"]
        }
    return record
