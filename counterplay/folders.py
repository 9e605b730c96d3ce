"""The folder of a run: new, held by one process, and with files that change all at once."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from counterplay.errors import InvalidInputError

_LOCK_FILE = ".lock"
_UNSAVED = ".{}.new"


def bad_folder(message: str) -> InvalidInputError:
    return InvalidInputError("BAD_FOLDER", message)


def require_unused(folder: Path, marker: str, *leftovers: str) -> None:
    """`marker` is the file that makes it a run. A kill before that may leave `leftovers`."""
    patterns = (_LOCK_FILE, _UNSAVED.format("*"), *leftovers)
    if folder.exists() and (
        not folder.is_dir() or any(not any(map(path.match, patterns)) for path in folder.iterdir())
    ):
        advice = (
            "resume it with --resume, or choose another"
            if (folder / marker).exists()
            else "choose another"
        )
        raise InvalidInputError("FOLDER_EXISTS", f"{folder} already exists; {advice}")


def is_plain(path: Path) -> bool:
    """A link may lead out of the folder, and a pipe or a device may never end."""
    return stat.S_IFMT(path.lstat().st_mode) in (stat.S_IFREG, stat.S_IFDIR)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Makes a full disk, or the like, the user's error."""
    try:
        yield
    except OSError as error:
        raise bad_folder(f"cannot write to {folder}: {error.strerror}") from None


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other runs out of it."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            with suppress(FileNotFoundError):  # a live run's draft
                if not is_plain(path):
                    raise bad_folder(f"{path} is a link or a special file; remove it")
        try:
            lock = FileLock(folder / _LOCK_FILE).acquire(timeout=0)
        except Timeout:
            raise bad_folder(f"another run is writing to {folder}") from None
    with lock:
        yield


def replace_file(path: Path, content: bytes | Iterable[memoryview], draft_name: str = "") -> None:
    """A reader, or a kill at any moment, finds the old file or the new one, whole."""
    draft = path.with_name(_UNSAVED.format(draft_name or path.name))
    with writing_to(path.parent):
        try:
            with draft.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)  # or a failed save would keep the disk full
            raise
