"""Fuzzers for Tickreel's readers. docs/contributing.md says how to run them."""
