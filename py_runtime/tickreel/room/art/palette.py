"""The colour of each letter in a picture.

A ramp runs from dark to light, and from cool to warm. `.` is clear. The digits are the accent,
which is an object's finish or a traveler's cloak: 1 to 4 are paint, and 5 to 7 are flame.
"""

Accent = tuple[str, str, str, str]

BACKGROUND = "#1b2230"

RAMPS = {
    "k": ("#1d1f30",),  # ink
    "abcdef": ("#30334a", "#454964", "#5d617c", "#7b7f98", "#a0a2b5", "#d3d2dc"),  # stone, iron
    "ghijl": ("#182e37", "#214342", "#2c5a4b", "#3f7554", "#679865"),  # leaves
    "GHIJL": ("#382c48", "#59405f", "#805676", "#ab748c", "#d6a0aa"),  # blossom
    "mno": ("#34564e", "#3d6355", "#4b745c"),  # grass
    "pqr": ("#696561", "#7e766c", "#8f8678"),  # gravel
    "ABCD": ("#5c596b", "#686575", "#6d6a79", "#75727f"),  # paving
    "stuvw": ("#3c2c37", "#5a4040", "#795649", "#9c7356", "#c39c6e"),  # wood
    "xyz": ("#8a6238", "#c0934c", "#e8c87c"),  # brass
    "WXYZ": ("#274563", "#2f587a", "#406f90", "#7aa8bd"),  # water
    "RSP": ("#c48f78", "#efc7a2", "#ece3cf"),  # skin, paper
    # Translucent, so that shadows and outlines take on the hue of what they lie on.
    "'-*": ("#14162c26", "#14162c4d", "#14162cb0"),
    ".": ("#00000000",),
}

FINISH_ACCENTS: dict[str, Accent] = {
    "plain": ("#4a4c60", "#6a6c7e", "#8b8c9a", "#adadb6"),
    "amber": ("#b85c2c", "#ee9638", "#ffc65c", "#fff3c0"),
    "rose": ("#a63a62", "#e45f86", "#ff93ac", "#ffe2e4"),
    "jade": ("#1f8068", "#36bd8a", "#74e8ae", "#dcffe4"),
    "azure": ("#2d5fb4", "#4596ea", "#7cc8ff", "#dff6ff"),
    "violet": ("#6343b0", "#956ae6", "#c29cff", "#f2e4ff"),
    "moon": ("#8490bc", "#b6c2e4", "#e2e9fb", "#ffffff"),
}
FINISHES = {name: accent[2] for name, accent in FINISH_ACCENTS.items()}

# Neighbours in this list differ most, since most rooms hold only a few travelers.
CLOAKS: tuple[Accent, ...] = (
    ("#80303f", "#b8464a", "#e26a58", "#f79c7c"),  # poppy
    ("#2f4684", "#406cb8", "#5f9ae0", "#9ac8f4"),  # cornflower
    ("#8c5c2e", "#c48e36", "#e8bc4c", "#f9e08c"),  # marigold
    ("#523a86", "#7a58b6", "#a482dc", "#cdb2f2"),  # iris
    ("#1f6670", "#2c9896", "#4fc6b4", "#9ce8d2"),  # teal
    ("#8c3c6c", "#c45c92", "#ea8ab4", "#fbbcd2"),  # peony
    ("#566c2e", "#829c3a", "#b0c856", "#dae88e"),  # lime
    ("#77748a", "#aeaab4", "#dedad6", "#faf6ec"),  # linen
)
