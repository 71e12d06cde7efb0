"""Runs programs that were built with upstream ns3-ai, unchanged."""
