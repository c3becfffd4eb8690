"""Finding, loading and describing a program, and what it depends on."""
