"""Looking at the threads' frames never hangs a recording."""

import subprocess
import sys

# Freeing a thread-local takes the lock under which Python 3.11 lists the threads.
LOOKING = """
import gc, threading
from tickreel.outside.calls.stillness import thread_frames

def look(allocations):
    gc.collect(0)
    cycle = [threading.local()]
    cycle.append(cycle)
    del cycle
    gc.set_threshold(gc.get_count()[0] + allocations)
    thread_frames()

for allocations in [*range(8)] * 20:
    look(allocations)
assert gc.isenabled()
"""


def test_garbage_that_is_collected_meanwhile_causes_no_deadlock():
    subprocess.run([sys.executable, "-c", LOOKING], check=True, timeout=60)
