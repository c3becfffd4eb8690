"""Writes small apps and records them, for the tests of the tools that replay an app."""

import textwrap

import shell


def write(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source))
    return path


def record(main, *arguments, options=(), name="run.reel", env=None):
    reel = main.parent / name
    command = "run", "-o", reel, "--seed", 1, *options, main.name, *arguments
    done = shell.run(*command, cwd=main.parent, env=env)
    assert reel.exists(), done.stderr
    return reel
