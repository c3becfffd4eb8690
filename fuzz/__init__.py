"""Fuzzers for Tickreel's readers. docs/architecture.md says how to run them."""
