"""Topology deception as a multi-stage FlipIt game."""
