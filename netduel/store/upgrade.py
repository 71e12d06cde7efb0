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
# Parameters that format 1 lacks, with the values that say what its scenarios did.
_EQUAL_BATTERIES = {"advanced_share": 0.0, "advanced_extra": 1.0}
_LATER_PARAMS: dict[str, dict[str, Any]] = {
    "deception": {"period_spread": 0.0},
    "intrusion": {**_EQUAL_BATTERIES, "detector_miss_rate": 0.0, "detector_false_alarm_rate": 0.0},
    "leach": {**_EQUAL_BATTERIES, "cluster_range_m": 25.0, "attack_rate": 1.0, "drop_rate": 0.5},
    "spoofing": {
        **{"eve_matches": False, "eve_distance_m": 0.5, "decision": "threshold"},
        **{"checked_share": 1.0, "random_phase": False},
        **{"timing_offset_ns": 0.0, "gain_control": False},
    },
}


def upgrade_record(record: dict[str, Any]) -> dict[str, Any]:
    """The content of a run.json or a failure.json of any release, in the present format."""
    return _from_format_1(copy.deepcopy(record)) if record["format"] == 1 else record


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    config = record["config"]
    agents, readers = config["agents"], _READ_THE_MODEL.get(record["scenario"]["name"])
    for agent in agents.values():
        is_users = agent["use"].startswith("/")
        agent["algorithm"] = agent["use"] if is_users else None
        agent["given"] = [MODEL] if readers and (is_users or agent["use"] in readers) else []

    later = (
        {} if record["scenario"].get("use") else _LATER_PARAMS.get(record["scenario"]["name"], {})
    )
    config["params"] |= later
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
        run |= {"seed": origin["seed"], "params": origin["params"] | later}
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
