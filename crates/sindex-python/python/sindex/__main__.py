"""The `sindex` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would only note Ctrl-C for later; the program should end at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["sindex", f"--python={sys.executable}", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
