"""Which world a room starts with: its file's, or one that was applied in the workshop."""

from tickreel.errors import UsageError
from tickreel.room.host.entries import unpack
from tickreel.room.host.store import RoomDatabase
from tickreel.room.setup import RoomSetup
from tickreel.sim.authored import content_hash
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.values import decode, encode


def world_to_run(file: RoomSetup, store: RoomDatabase, *, replace: bool) -> RoomSetup:
    """An applied revision lasts while the file stays the same."""
    if (applied := store.applied()) is None:
        return file
    over, header = applied
    world = decode(Mask(encode(file.config)).reveal(unpack(header).config))["world"]
    if replace or content_hash(world) == file.revision:
        return file
    if over != file.revision:
        raise UsageError(
            "The room runs a revision from the workshop, and the world file has changed too. To "
            "keep that revision, host the earlier file and download the world in the workshop; "
            "to give it up, pass --replace."
        )
    return file.with_world(world)
