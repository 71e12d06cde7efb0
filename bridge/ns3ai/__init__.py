"""Everything that exists only for programs that were built with upstream ns3-ai."""
