"""The names of each scenario's agents, and their settings."""
