import sys
from pathlib import Path

if __name__ == "__main__":
    # `python -m` puts the working folder first, where its modules would stand in for a program's.
    if not sys.flags.safe_path and Path(sys.path[0]) != Path(__file__).parents[1]:
        del sys.path[0]

    from tickreel.cli import main

    main()
