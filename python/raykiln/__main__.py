"""The `raykiln` program, which is POV-Ray's when its name ends in `povray`."""

import signal
import sys

from . import _core


def main() -> int:
    """Runs the program, and returns its exit status."""
    # Python's own handler would only note Ctrl-C until the program had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run(["raykiln" if __name__ == "__main__" else sys.argv[0], *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
