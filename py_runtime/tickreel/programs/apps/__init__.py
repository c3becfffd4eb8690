"""Apps: programs that own their loop, and run from their main file as `python` would run them."""
