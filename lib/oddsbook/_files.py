"""Where the shipped files live, and how to write a file without risking the old one."""

import os
import struct
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks and data inside the package; a checkout has them at its root.
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parents[1]
DATA = _ROOT / "data"
NOTEBOOKS = _ROOT / "notebooks"
_STAMP = struct.Struct("<I32s")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put `path` in an error that names no file, as that of a full disk does not."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).endswith(".part")):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with naming(path), draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def header(magic: bytes, version: int, checksum: bytes) -> bytes:
    """How our binary files begin: what the file is, its format, and a SHA-256."""
    return magic + _STAMP.pack(version, checksum)


def read_header(file: BinaryIO, kind: str, magic: bytes, version: int) -> bytes:
    """The checksum, if the file is of this kind and format."""
    start = file.read(len(magic) + _STAMP.size)
    if not start or not magic.startswith(start[: len(magic)]):
        raise ValueError(f"{file.name} is not an oddsbook {kind} file")
    if len(start) < len(magic) + _STAMP.size:
        raise ValueError(f"{file.name} is truncated")
    found, checksum = _STAMP.unpack(start[len(magic) :])
    if found != version:
        raise ValueError(f"{file.name} has {kind} format {found}; this version reads {version}")
    return bytes(checksum)
