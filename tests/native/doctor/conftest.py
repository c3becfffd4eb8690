import shutil
from pathlib import Path

import pytest

import tickreel
from tickreel.programs.loading import load_program

PATIENTS = Path(__file__).with_name("patients")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # also undoes what loading a program adds
    return tmp_path


@pytest.fixture
def admit(folder):
    """Copies a game from patients/ to the working folder, records run.reel, and gives its class."""

    def admit_patient(name, *, ticks=30):
        described = load_program(shutil.copy(PATIENTS / f"{name}.py", folder))
        program = described.definition
        with tickreel.record(program, "run.reel", seed=3) as run:
            for _ in range(ticks):
                run.step([1] if described.takes_inputs else [])
        return program

    return admit_patient
