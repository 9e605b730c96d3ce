"""Reads and writes checkpoints. Replacing the manifest is the one step that commits a save."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakSet

import safetensors.numpy
from numpy.typing import NDArray
from pydantic import ValidationError
from safetensors import SafetensorError

from counterplay.agents.checkpoint.manifest import (
    FORMAT_VERSION,
    MANIFEST_FILE,
    RESUME_FILES,
    WEIGHTS_FILES,
    Manifest,
    Training,
    tensors_file,
)
from counterplay.errors import InvalidInputError, NotFoundError, UnsupportedError
from counterplay.folders import is_plain, replace_file, writing_to
from counterplay.games import Game


class Checkpoint:
    def __init__(self, path: Path, manifest: Manifest, tensors: dict[str, NDArray[Any]]) -> None:
        self.path, self.manifest, self.tensors = path, manifest, tensors
        self.algorithm, self.config = manifest.algorithm, manifest.config
        self.architecture = manifest.architecture
        self._matched: WeakSet[Game[Any]] = WeakSet()

    def check_game(self, game: Game[Any]) -> None:
        """Raises UnsupportedError unless this is the game that it learned."""
        if game not in self._matched:
            if objection := self.manifest.game.objection(game):
                raise UnsupportedError(objection[0], f"the checkpoint {self.path} {objection[1]}")
            self._matched.add(game)

    def read_resume_state(self) -> dict[str, NDArray[Any]]:
        if (digest := self.manifest.resume_sha256) is None:
            return {}
        try:
            return _read_tensors(self.path, "resume", digest)
        except OSError as error:
            name = tensors_file("resume", digest)
            raise damaged(self.path, f"to go on it needs {name}: {error.strerror}") from None


def damaged(folder: Path, cause: str) -> InvalidInputError:
    return InvalidInputError("DAMAGED_CHECKPOINT", f"the checkpoint {folder} is damaged: {cause}")


def bad_architecture(folder: Path, error: ValidationError) -> InvalidInputError:
    first = error.errors()[0]
    return damaged(folder, f"architecture: {first['loc'][0]}: {first['msg']}")


def too_new(folder: Path, what: str) -> InvalidInputError:
    return InvalidInputError(
        "NEWER_CHECKPOINT", f"the checkpoint {folder} has {what}, which needs a newer Counterplay"
    )


def absolute_path(path: str | Path) -> Path:
    # Unlike `Path`'s methods, these raise nothing for an unknown user or a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def write_checkpoint(
    folder: Path,
    training: Training,
    architecture: dict[str, Any],
    tensors: Mapping[str, NDArray[Any]],
    steps: int,
    seconds: float,
    resume: Mapping[str, NDArray[Any]] | None = None,
) -> None:
    manifest = Manifest(
        **{name: getattr(training, name) for name in Training.model_fields},
        format=FORMAT_VERSION,
        architecture=architecture,
        steps=steps,
        seconds=seconds,
        weights_sha256=_write_tensors(folder, "weights", tensors),
        resume_sha256=_write_tensors(folder, "resume", resume) if resume else None,
    )
    replace_file(folder / MANIFEST_FILE, f"{manifest.model_dump_json(indent=2)}\n".encode())
    kept = manifest.weights_file, tensors_file("resume", manifest.resume_sha256 or "")
    with writing_to(folder):
        for old in (*folder.glob(WEIGHTS_FILES), *folder.glob(RESUME_FILES)):
            if old.name not in kept:
                old.unlink()


def _write_tensors(folder: Path, role: str, tensors: Mapping[str, NDArray[Any]]) -> str:
    parts, digest = _file_parts(tensors), hashlib.sha256()
    for part in parts:
        digest.update(part)
    replace_file(folder / tensors_file(role, digest.hexdigest()), parts, draft_name=role)
    return digest.hexdigest()


def _file_parts(tensors: Mapping[str, NDArray[Any]]) -> list[memoryview]:
    """A safetensors file that shares the arrays' memory.

    The library's `save` makes two copies, and its `save_file` a draft that outlives a kill.
    """
    header, parts, end = {}, [], 0
    for name in sorted(tensors, key=lambda name: (-tensors[name].itemsize, name)):  # so, aligned
        array = tensors[name]
        kind = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        start, end = end, end + array.nbytes
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": (start, end)}
        parts.append(array.ravel().data)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return [memoryview(len(text).to_bytes(8, "little") + text), *parts]


def read_checkpoint(path: str | Path) -> Checkpoint:
    """`path` is the run's folder, or the manifest in it."""
    folder = absolute_path(path)
    if folder.name == MANIFEST_FILE or folder.match(WEIGHTS_FILES):
        folder = folder.parent
    manifest = _read_manifest(folder)
    while True:
        try:
            weights = _read_tensors(folder, "weights", manifest.weights_sha256)
            return Checkpoint(folder, manifest, weights)
        except OSError as error:
            # A save may have replaced both files since the manifest was read.
            stale, manifest = manifest, _read_manifest(folder)
            if manifest == stale:
                raise damaged(folder, f"{manifest.weights_file}: {error.strerror}") from None


def _file_inside(folder: Path, name: str) -> Path:
    if not is_plain(folder / name):
        raise damaged(folder, f"{name} is a link or a special file")
    return folder / name


def _read_manifest(folder: Path) -> Manifest:
    try:
        stored = json.loads(_file_inside(folder, MANIFEST_FILE).read_bytes())
        match stored:
            case {"format": int(version)} if version > FORMAT_VERSION:
                raise too_new(folder, f"format {version}")
        return Manifest.model_validate(stored)
    except OSError as error:
        cause = f"{MANIFEST_FILE}: {error.strerror}"
        if isinstance(error, FileNotFoundError) and not folder.exists():
            cause = "the folder does not exist"
        elif isinstance(error, FileNotFoundError) and (runs := _runs_within(folder)):
            cause = f"name one of the runs in it: {runs:.300}"
        raise NotFoundError("NO_CHECKPOINT", f"no checkpoint at {folder}: {cause}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ": ".join(map(str, (MANIFEST_FILE, *first["loc"])))
        raise damaged(folder, f"{place}: {first['msg']}") from None
    except (ValueError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST_FILE} is not JSON: {error}") from None


def _runs_within(folder: Path) -> str:
    return ", ".join(sorted(path.parent.name for path in folder.glob(f"*/{MANIFEST_FILE}")))


def _read_tensors(folder: Path, role: str, sha256: str) -> dict[str, NDArray[Any]]:
    path = _file_inside(folder, name := tensors_file(role, sha256))
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise damaged(folder, f"{name} does not match its digest")
    try:
        return safetensors.numpy.load_file(path, backend="pread")
    except (SafetensorError, TypeError, AttributeError) as error:  # or a type that NumPy lacks
        raise damaged(folder, f"{name}: {error}") from None
