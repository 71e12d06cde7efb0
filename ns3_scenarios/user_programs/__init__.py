"""Builds and starts the program of a user's own scenario."""
