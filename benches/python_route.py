"""Prints the seconds that the Python package needs for a command: `python_route.py COMMAND JSON`.

The JSON has the program's files and flags. Imports are not timed.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd

import sindex


def as_users_hold_it(file: str) -> Any:
    return pd.read_csv(file) if file.endswith(".csv") else file


def prepared(command: str, files: list[str], settings: dict[str, Any]) -> Callable[[], object]:
    match command:
        case "fit":
            return lambda: sindex.fit(*map(as_users_hold_it, files), **settings)
        case "predict":
            return lambda: sindex.predict(files[0], as_users_hold_it(files[1]), **settings)
        case "plot":
            sweep = sindex.sweep(Path(files[0]).with_suffix(".toml"), out=files[0])
            out = settings.pop("out")
            return lambda: sweep.plot(**settings).save(out)
        case _:
            function = attrgetter(command.replace(" ", ".").replace("-", "_"))(sindex)
            return partial(function, *files, **settings)


if __name__ == "__main__":
    warnings.simplefilter("ignore", sindex.Note)
    work = prepared(sys.argv[1], *json.loads(sys.argv[2]))
    began = time.perf_counter()
    work()
    print(time.perf_counter() - began)
