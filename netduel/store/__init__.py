"""The only code that knows the stored files: their formats, a run's identity, and its inputs."""
