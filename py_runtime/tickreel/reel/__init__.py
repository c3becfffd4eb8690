"""The file. `docs/format.md` describes it byte by byte."""
