"""How large a map, and a backdrop made from one, may be."""

MAX_SIDE = 4096  # tiles
MAX_CELLS = 2**25  # over all tile layers
MAX_LAYERS = 1000
MAX_PALETTE = 2**16 - 1  # different tiles in one layer, each flip counted apart
MAX_PIECES = 250_000  # palettes and placed pictures together
MAX_OBJECTS = 100_000
TOO_MANY_OBJECTS = f"the map has more than {MAX_OBJECTS:,} objects; split it"
MAX_DETAILS = 2_000_000  # corners and properties, once templates and groups have passed theirs on

MAX_FILE_BYTES = 64 * 2**20
MAX_TOTAL_BYTES = 256 * 2**20  # a map with its tilesets, templates and images
MAX_ELEMENTS = 1_000_000  # in one file, apart from the cells of tile layers
MAX_NESTING = 100

MAX_IMAGE_SIDE = 16_384  # pixels; the most that browsers' canvases agree on
MAX_IMAGE_PIXELS = 2**26
MAX_TOTAL_PIXELS = 2**27
