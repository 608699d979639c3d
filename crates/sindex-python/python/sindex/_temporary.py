"""A folder that lasts as long as the results that need it."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class TemporaryFolder:
    """A new folder with these files. It is pickled with its contents, and unpickled as another folder."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="sindex-")).absolute()
        self.remove = weakref.finalize(self, remove_if_own, self.path, os.getpid())

        for name, contents in (files or {}).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(contents)

    def __reduce__(self) -> tuple[Any, ...]:
        files = filter(Path.is_file, self.path.rglob("*"))
        return TemporaryFolder, ({file.relative_to(self.path).as_posix(): file.read_bytes() for file in files},)


def remove_if_own(folder: Path, owner: int) -> None:
    # A forked process inherits the object, but the folder is still its parent's.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
