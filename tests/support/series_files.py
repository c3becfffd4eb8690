"""Builds series with the library alone, and alters them as a careless hand would."""

import json
import zipfile

import tickreel
from tickreel.reel.reader import ReelFile
from tickreel.reel.series import MANIFEST, Member, write_series


def record_takes(folder, program, endings=("continued", "continued", "finished"), step=1, **run):
    """Takes of ten ticks each, with no gap. The ending None leaves ten ticks unrecorded."""
    folder.mkdir(exist_ok=True)
    reels = []
    with tickreel.Run(program, **run) as live:
        for number, ending in enumerate(endings):
            if ending is not None:
                reels.append(folder / f"{number}.reel")
                live.start_recording(reels[-1])
            for _ in range(10):
                live.step([step])
            live.note("chat", "a private line", actor="Ada")
            live._seal(ending)
    return reels


def member_of(reel, **changes):
    with ReelFile(reel) as file:
        ticks = {"first_tick": file.baseline.tick, "last_tick": file.last_tick}
    return Member(**{"name": f"Part {reel.stem}", "status": "present", **ticks, **changes})


def pack(path, *takes):
    """Each take is a reel, or a member with its reel or None."""
    pairs = [take if isinstance(take, tuple) else (member_of(take), take) for take in takes]
    write_series(path, "Evening", pairs)
    return path


def rezip(path, change=lambda files: None, *, folder="", compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    change(files)
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(folder + name, data)
    return path


def edit_manifest(path, edit):
    def change(files):
        manifest = json.loads(files[MANIFEST])
        edit(manifest)
        files[MANIFEST] = json.dumps(manifest)

    return rezip(path, change)
