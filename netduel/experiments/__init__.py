"""From a request to stored runs: the resolver, the loop, the runner, its executors and plans."""
