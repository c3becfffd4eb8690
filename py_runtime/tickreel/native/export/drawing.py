"""What `draw` paints, for the formats that would be wrong if it raised or wrote."""

from tickreel.drawing.parts import Part
from tickreel.drawing.picture import MutationGuard, picture_of
from tickreel.drawing.scene import Scene
from tickreel.errors import UsageError
from tickreel.sim.crashes import crash_traceback
from tickreel.sim.engine import Engine

DRAW_CHANGES = (
    "The program's draw() changes the simulation, so the export would be wrong; "
    "have draw() only read."
)


def checked_picture(engine: Engine, scene: Scene) -> list[Part]:
    guard = MutationGuard(engine)
    try:
        parts = picture_of(engine, scene)
    except (Exception, SystemExit) as error:
        raise UsageError(
            f"The program's draw() raises at tick {engine.number:,}, so the export would have a "
            f"hole.\n{crash_traceback(error)}"
        ) from None
    if guard.state_has_changed():
        raise UsageError(DRAW_CHANGES)
    return parts
