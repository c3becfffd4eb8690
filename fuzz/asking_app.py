"""An app with every kind of call, for the seeds of the reel's reader."""

import sys
import urllib.request

import tickreel


@tickreel.recorded
def count(words: list[str]) -> dict[str, int]:
    return {"words": len(words)}


heard: list[str] = []
for path in ("echo", "chunked", "gzip", "status/404", "hangup"):
    try:
        with urllib.request.urlopen(f"{sys.argv[1]}/{path}", ". ".join(heard).encode()) as got:
            heard.append(
                f"It answered {path} with status {got.status}, and {len(got.read())} bytes"
            )
    except OSError as error:
        heard.append(str(error))
    print(heard[-1], count(heard))
