"""Following a Slurm array, with stand-ins for Slurm's commands."""

import os
from types import SimpleNamespace

import pytest

from netduel.experiments.executors import slurm
from netduel.experiments.executors.slurm_table import SlurmTable
from netduel.store.files import FAILURE

# Answers "nothing" to its second call. At the call that is named in the file `ends`, the job ends.
SQUEUE = """#!/bin/sh
cd "$(dirname "$0")"
echo "squeue $* $SQUEUE_PARTITION" >> calls
n=$(grep -c squeue calls)
[ $n = $(cat ends) ] && [ -d out/run ] && touch out/run/{failure}
[ $n != 2 ] && [ $n -lt $(cat ends) ] && echo "7_0 main netduel"
exit 0
"""


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Runs one task that ends at some poll. Gives the pauses, the calls and the lost runs."""
    scripts = {
        "squeue": SQUEUE.format(failure=FAILURE),
        "scancel": f'#!/bin/sh\necho "scancel $*" >> {tmp_path}/calls',
        "sbatch": f'#!/bin/sh\ncp "$1" {tmp_path}/submitted; echo Submitted batch job 7',
        "srun": "#!/bin/sh",
    }
    for name, text in scripts.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("SQUEUE_PARTITION", "other")
    pauses, lost = [], []
    clock = SimpleNamespace(sleep=pauses.append, monotonic=lambda: sum(pauses))
    monkeypatch.setattr(slurm, "time", clock)
    monkeypatch.setattr(slurm, "record_failure", lambda out, task, cause: lost.append(cause))

    def follow(ends, leaves_a_record, **table):
        (tmp_path / "ends").write_text(str(ends))
        (tmp_path / ("out/run" if leaves_a_record else "out")).mkdir(parents=True)
        tasks = [SimpleNamespace(folder="run")]
        slurm.run_on_slurm(tmp_path / "out", tasks, lambda *_: None, SlurmTable(**table))
        return pauses, (tmp_path / "calls").read_text(), lost

    return follow


def test_one_empty_answer_loses_no_job_and_polling_slows_down(follow):
    pauses, calls, lost = follow(120, leaves_a_record=True)
    assert not lost and (pauses[0], pauses[-1]) == (2, 60)
    assert "--all" in calls and "other" not in calls


def test_a_job_that_is_taken_for_lost_is_cancelled(follow, tmp_path):
    _, calls, lost = follow(4, leaves_a_record=False, qos="long", cpus=4, gpus=1)
    assert len(lost) == 1 and "scancel --name netduel-" in calls
    asked = (tmp_path / "submitted").read_text().split()
    assert {"--qos=long", "--cpus-per-task=4", "--gres=gpu:1"} <= set(asked)
