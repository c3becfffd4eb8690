"""What the language makes of seeded scripts and wrong files, on whichever runtime imports this."""

import json
import sys
from pathlib import Path

from authored_files import REFUSED, complaint
from generated_scripts import damage, generate, outcome


def survey():
    sources = [generate(seed) for seed in range(1_500)]
    return {
        "platform": sys.platform,
        "scripts": [outcome(source, seed) for seed, source in enumerate(sources)],
        "damaged": [outcome(damage(sources[seed], seed), seed) for seed in range(500)],
        "files": [complaint(data) for data, _ in REFUSED.values()],
    }


def run_in_pyodide(folder):
    Path(folder, "survey.json").write_text(json.dumps(survey()))
