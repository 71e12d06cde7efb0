"""What scenarios share in Python: their descriptions, the Simulation protocol, and actions."""
