"""What `tickreel studio` runs: the server, the local Pythons and the watch for saves."""
