"""Work on a developer's machine: packing programs, writing and serving sites, checking in bulk."""
