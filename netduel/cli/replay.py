"""netduel replay"""

import contextlib
import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netduel.cli import options
from netduel.interface import ATTACKER, DEFAULT_TIMEOUT_S, DEFENDER, UserError, unknown


def replay(
    run: Annotated[Path, Argument(help="A run folder.")],
    out: Annotated[Path | None, Option(help="The page. By default, RUN/replay.html.")] = None,
    phase: Annotated[
        str, Option(help="The phase to show. Any but eval needs a run made with --pcap.")
    ] = "eval",
    episode: Annotated[int, Option(min=0, help="The episode to show, counted from 0.")] = 0,
    start: Annotated[
        float | None,
        Option(
            min=0, help="The simulated second to start at. By default, that of the first packet."
        ),
    ] = None,
    agent: Annotated[str | None, Option(help="The defender's file.py:Class, if moved.")] = None,
    attacker: Annotated[str | None, Option(help="The attacker's file.py:Class, if moved.")] = None,
    scenario: options.MovedScenario = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT_S,
) -> None:
    """Write a page that plays a run: its nodes, its packets and what became of them."""
    from netduel.analysis.marks import title_of
    from netduel.analysis.replay import page
    from netduel.analysis.replay.stretch import read_stretch
    from netduel.cli.display import phase_bars, print_lines, progress_bars
    from netduel.store.packets import is_recorded
    from netduel.store.record import read_run

    stored, out = read_run(run), out or run / page.PAGE
    page.refuse_foreign(out)
    if start is not None and not math.isfinite(start):
        raise UserError(f"--start must be a number of seconds, not {start}.")
    episodes = stored.episodes
    if phase not in episodes:
        raise unknown("phase", phase, episodes)
    if episode >= episodes[phase]:
        raise UserError(f"The last episode of {phase} is {episodes[phase] - 1}, not {episode}.")

    with contextlib.ExitStack() as stack:
        folder, warning = run, None
        if not is_recorded(run):
            if phase != "eval":
                raise UserError(
                    f"{run} was not recorded, and only eval can be played again. "
                    f"To see {phase}, make the run with --pcap."
                )
            from netduel.experiments.playing_again import recorded_again

            print_lines([f"{run} was not recorded, so its eval phase is played again."])
            agents = {DEFENDER: agent, ATTACKER: attacker}
            with phase_bars(stored.spec.label) as played:
                again = recorded_again(stored, scenario, agents, out.parent, played, timeout)
                folder, warning = stack.enter_context(again)
        with progress_bars() as progress:
            stretch = read_stretch(folder, phase, episode, start, progress)

    shown = phase if episodes[phase] == 1 else f"episode {episode} of {phase}"
    notes = [page.describe(stretch, shown), *filter(None, [warning])]
    page.write_page(stretch, title_of(stored.spec), notes, out)
    print_lines([*notes, f"Wrote {out}"])
