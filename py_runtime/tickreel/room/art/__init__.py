"""The room's pixel art: a garden at dusk, lit from the upper left, 16 pixels to a tile.

Pictures are rows of palette letters. Each becomes a PNG when it is first asked for.
"""
