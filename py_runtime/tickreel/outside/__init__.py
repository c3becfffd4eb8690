"""What a program can reach beside its tick: the network, processes and the `random` module."""
