"""The file. `docs/reference/format.md` describes it byte by byte."""
