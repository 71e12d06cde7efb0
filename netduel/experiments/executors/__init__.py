"""Where the runner's tasks are computed: on this machine, or on Slurm."""
