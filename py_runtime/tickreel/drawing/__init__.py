"""What a program's `draw` and `inspect` are given and give back: the scene, sprites and panels."""
