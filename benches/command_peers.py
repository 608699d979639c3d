"""Prints the seconds that a script needs for a row of the table of commands: `command_peers.py NAME JSON`.

The JSON has the command's files and flags. Imports are not timed.
"""

import json
import sys
import time
from collections.abc import Callable

import fit_peers
import simulation_peers

PEERS: dict[str, Callable[..., object]] = vars(simulation_peers) | vars(fit_peers)

if __name__ == "__main__":
    files, settings = json.loads(sys.argv[2])
    began = time.perf_counter()
    PEERS[sys.argv[1]](*files, **settings)
    print(time.perf_counter() - began)
