"""The map of a program without `draw`, from the positions and 2-D arrays in its state."""
