"""Running forward: a run, its executors and its recording."""
