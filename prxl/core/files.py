"""Writing files whole or not at all."""

import ctypes
import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from uuid import uuid4

from prxl.core.errors import InputError, option

PathLike = str | os.PathLike[str]

_BYTES_AT_ONCE = 1 << 20
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)
# Windows' constants.
_DELETE, _SHARE_ALL, _OPEN_EXISTING, _INVALID_HANDLE = 0x10000, 7, 3, -1


def check_suffix(path: PathLike, *suffixes: str) -> Path:
    """Refuse a name that would make Excel take the file for another kind."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"The output is a file's name, not a {type(path).__name__}.")
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(f"{path} has the wrong ending: end it with {' or '.join(suffixes)}.")
    return Path(path)


def check_output(path: PathLike, *, force: bool, inputs: Sequence[object] = ()) -> Path:
    """Refuse a path that cannot be written, or would lose a file, before any work is done.

    Those `inputs` that are not paths, such as DataFrames, are passed over.
    """
    path = Path(path)
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file to write.")
    if path.exists() and any(file.exists() and path.samefile(file) for file in _files(inputs)):
        raise InputError(f"{path} is an input, and prxl never changes those: choose another name.")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists: add {option('force', True)} to replace it.")
    if path.exists():
        _check_replaceable(path)
    return path


def _check_replaceable(path: Path) -> None:
    """Windows would refuse only at the end, when other files of the set had been replaced."""
    if sys.platform == "win32":
        if not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only: clear that in Properties, or use another name.")
        # Replacing needs the right to delete. Asking for it changes nothing.
        kernel = ctypes.windll.kernel32
        handle = kernel.CreateFileW(str(path), _DELETE, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
        if handle == _INVALID_HANDLE:
            raise _in_use(path)
        kernel.CloseHandle(handle)


def _in_use(path: Path) -> InputError:
    return InputError(f"{path} cannot be replaced: close it in Excel first.")


class Drafts:
    """Files in the making. They wait where they have no name, so nothing outlives a killed run."""

    def __init__(
        self, spool: IO[bytes], folder: Path, force: bool, inputs: Sequence[object]
    ) -> None:
        self.folder = folder
        self._spool, self._force, self._inputs = spool, force, inputs
        self._sizes: dict[Path, int] = {}

    def check(self, path: Path) -> Path:
        """Refuse a file that could not take its place."""
        return check_output(path, force=self._force, inputs=self._inputs)

    @contextmanager
    def file(self, path: Path) -> Iterator[IO[bytes]]:
        """Give an open file for what is to go to `path`."""
        with tempfile.TemporaryFile(dir=self.folder) as draft:
            yield draft
            self._sizes[path] = draft.seek(0, os.SEEK_END)
            draft.seek(0)
            shutil.copyfileobj(draft, self._spool)

    def publish(self) -> None:
        """Put every file in its place. None moves until the disk has had room for them all."""
        self._spool.seek(0)
        targets = {path: _target(self.check(path)) for path in self._sizes}
        named = {path: to.with_name(f".prxl-{uuid4().hex}") for path, to in targets.items()}
        try:
            for path, draft in named.items():
                with draft.open("xb") as file:
                    if path.exists():
                        shutil.copymode(path, draft)
                    for left in range(self._sizes[path], 0, -_BYTES_AT_ONCE):
                        file.write(self._spool.read(min(left, _BYTES_AT_ONCE)))
            for path, draft in named.items():
                _move(draft, targets[path])
        finally:
            for draft in named.values():
                draft.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    """Replacing a link itself would leave its readers with the old file."""
    return check_output(os.path.realpath(path), force=True) if path.is_symlink() else path


def _move(draft: Path, path: Path) -> None:
    try:
        # Unlike a rename, this keeps the list of who may open the file.
        if sys.platform == "win32" and path.exists():
            # Wine's version needs the folder's name.
            old, new = str(path.absolute()), str(draft.absolute())
            if ctypes.windll.kernel32.ReplaceFileW(old, new, None, 0, None, None):
                return
            # It can fail after removing the old file, and the draft is then the only copy.
            if path.exists():
                raise PermissionError
        draft.replace(path)
    except PermissionError:
        raise _in_use(path) from None


@contextmanager
def drafting(output: Path, *, force: bool, inputs: Sequence[object] = ()) -> Iterator[Drafts]:
    """Draft files beside `output`, and publish them once the block has ended without error."""
    if not output.parent.is_dir():
        raise InputError(f"The folder {output.parent} does not exist.")
    try:
        with tempfile.TemporaryFile(dir=output.parent) as spool:
            drafts = Drafts(spool, output.parent, force, inputs)
            yield drafts
            drafts.publish()
    except OSError as error:
        is_input = any(Path(error.filename or "") == file for file in _files(inputs))
        if is_input or error.errno not in _CANNOT_WRITE:
            raise
        raise InputError(
            f"{output} cannot be written ({error.strerror}): make room, or choose another folder."
        ) from None


@contextmanager
def writing(path: PathLike, *, force: bool, inputs: Sequence[object] = ()) -> Iterator[IO[bytes]]:
    """Draft one file."""
    path = check_output(path, force=force, inputs=inputs)
    with drafting(path, force=force, inputs=inputs) as drafts, drafts.file(path) as file:
        yield file


def _files(inputs: Sequence[object]) -> list[Path]:
    return [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
