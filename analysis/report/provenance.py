"""The last section of a report: tuning, failures, what was left out, code, and commands."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from netduel.analysis import comparable
from netduel.analysis.report.parts import Section, Table
from netduel.interface import DEFENDER
from netduel.store.campaign_folder import read_manifest
from netduel.store.files import CAMPAIGN_FILE, FAILURE, MANIFEST, RESULT
from netduel.store.identity import code_name, contents, spell
from netduel.store.record import Run
from netduel.store.spec import SCENARIO, RunSpec


def provenance(runs: Sequence[Run], left_out: Mapping[str, str]) -> Section:
    """The section on where all these runs came from.

    `left_out` says why a folder is in no table.
    """
    campaigns = dict.fromkeys(run.campaign_folder for run in runs if run.campaign_folder)
    section = Section("How these results came about", [], [])
    tuned = []
    for folder in campaigns:
        manifest = read_manifest(folder)
        assert manifest
        planned = len(manifest.runs)
        if missing := planned - sum(run.campaign_folder == folder for run in runs):
            section.notes.append(f"{folder}: {missing} of {planned} runs have not run yet.")
        for entry in manifest.tuning:
            chosen = comparable.describe(entry["chosen"] or {}, entry["chosen"] or {})
            tuned.append(entry | {"folder": str(folder / entry["folder"]), "chosen": chosen})
        section.commands.append(shlex.join(["netduel", "rerun", str(folder), "--out", "NEW"]))
        section.links += [folder, folder / CAMPAIGN_FILE, folder / MANIFEST]
        if (folder / CAMPAIGN_FILE).is_file():
            section.listings[str(folder / CAMPAIGN_FILE)] = (folder / CAMPAIGN_FILE).read_text(
                "utf-8"
            )
    section.links += [
        run.folder / (FAILURE if run.cause else RESULT)
        for run in runs
        if run.folder and not run.campaign_folder
    ]
    section.commands += [
        _run_command(run.spec)
        for run in runs
        if run.folder and not run.campaign_folder
        if not any(agent.trained for agent in run.spec.agents.values())
    ]
    failed = [{"run": run.name, "cause": run.cause} for run in runs if run.cause]
    section.notes.append(f"{len(failed)} of {len(runs)} runs failed.")
    if published := sum(bool(run.published) for run in runs):
        section.notes.append(
            f"{published} runs are netduel's published baselines. Each of their rows names the "
            "version that computed it."
        )
    omitted = [{"folder": folder, "reason": why} for folder, why in left_out.items()]
    versions = pd.DataFrame([run.versions for run in runs]).fillna("none")
    tuning = "Tuning, on seeds that no result uses. An agent that is not listed had one trial."
    code = "The files that differ between versions of one scenario's or one agent's code."
    section.tables += [
        Table("tuning", tuning, pd.DataFrame(tuned)),
        Table("failures", "Failed runs. None counts as a result.", pd.DataFrame(failed)),
        Table("left-out", "What no table or figure includes.", pd.DataFrame(omitted)),
        Table("code", code, pd.DataFrame(_differing_code(runs))),
        Table("versions", "Package versions.", versions.value_counts().reset_index(name="runs")),
    ]
    return section


def _differing_code(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    versions: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for spec in (run.spec for run in runs):
        for part, code in spec.code.items():
            owner = spec.scenario.name if part == SCENARIO else spec.agents[part].label
            if name := code_name(spec, part):
                versions[f"{owner} ({part})"][name] = contents(code)
    for owner, own in versions.items():
        for file in comparable.telling_apart([*own.values()], lambda name: False):
            for name, files in own.items():
                yield {"of": owner, "code": name, "file": file, "content": spell(files.get(file))}


def _run_command(spec: RunSpec) -> str:
    words = ["netduel", "run", spec.scenario_use, "--seed", spec.seed]
    words += ["--steps", spec.training_steps(), "--eval-steps", spec.phase("eval").length]
    for training in [phase for phase in spec.phases if phase.learn and phase.name != "eval"][:1]:
        words += [f"--episode-steps={training.episode_length}"] if training.episode_length else []
        words += ["--vary-layout"] if training.vary_layout else []
        for name, among in training.vary.items():
            is_range = isinstance(among, dict)
            words += [
                f"--vary={name}="
                + ("{low}..{high}".format(**among) if is_range else json.dumps(among))
            ]
    values = dict(spec.params)
    for role, agent in spec.agents.items():
        option = "agent" if role == DEFENDER else role
        words += [f"--{option}", agent.use]
        values |= {f"{option}.{name}": value for name, value in agent.settings.items()}
    spelled = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
    words += [f"--set={name}={text}" for name, text in (spelled | spec.attributes).items()]
    return shlex.join([*map(str, words), "--out", "NEW"])
