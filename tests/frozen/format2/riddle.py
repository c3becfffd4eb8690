"""A text app that reads lines, a clock, random numbers and a file that it also writes."""

import random
import time
from pathlib import Path

scores = Path("riddle-scores.txt")
print("Best so far:", scores.read_text())
number, began, tries = 1 + random.getrandbits(3), time.time(), 1
while (guess := int(input("Your guess? "))) != number:
    print("Higher." if guess < number else "Lower.")
    tries += 1
print(f"Right, in {tries} tries and {int(1000 * (time.time() - began))} ms.")
scores.write_text(str(tries))
