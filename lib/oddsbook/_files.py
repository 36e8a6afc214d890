"""Where our files live, their checksums, and the one writer that every save goes through.

A save is atomic, and replaces a file only if the caller's `ours` test claims it. There are three
such tests: `begins_with` for a binary format, `is_sealed` for a page that stands alone, and
`Manifest.owns` for a folder of results.
"""

import atexit
import functools
import hashlib
import json
import os
import re
import shutil
import struct
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks and data inside the package; a checkout has them at its root.
_ROOT = PACKAGE / "_shipped" if (PACKAGE / "_shipped").is_dir() else PACKAGE.parents[1]
DATA = _ROOT / "data"
NOTEBOOKS = _ROOT / "notebooks"

Ours = Callable[[Path], bool]  # Whether the file that is already at a path may be replaced.
Changes = Mapping[Path, bytes | None]  # What each file should hold, or None to remove it.

_HEADER = struct.Struct("<I32s")
_SEAL = "<!-- oddsbook sha256 {} -->\n"


@functools.cache
def cache() -> Path:
    """`NUMBA_CACHE_DIR`, else the user's cache; a temporary folder if that is not writable."""
    try:
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()) / "oddsbook"
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except (OSError, RuntimeError):
        root = Path(tempfile.mkdtemp(prefix="oddsbook-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def digest(content: object) -> str:
    """The SHA-256 of bytes, or of the JSON of anything else."""
    if not isinstance(content, bytes | memoryview):
        content = json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str | None:
    """The digest of a file's bytes, or None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def nothing(path: Path) -> bool:
    """The test for a file that must be new."""
    return False


def anything(path: Path) -> bool:
    """The test for a folder that only we write to, such as the cache."""
    return True


def begins_with(magic: bytes) -> Ours:
    """The test for a binary file of the same kind as the one that is being saved."""

    def is_same_kind(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(magic)) == magic

    return is_same_kind


def sealed(page: bytes) -> bytes:
    """An HTML page with its own digest on its last line, by which `is_sealed` knows it."""
    return page + _SEAL.format(digest(page)).encode()


def is_sealed(path: Path) -> bool:
    """The test for a page that we wrote and that nobody has edited since."""
    content = path.read_bytes()
    return content == sealed(content[: -len(sealed(b""))])


def require_writable(path: Path, ours: Ours) -> None:
    """Refuse a path whose file must stay. Long work asks first, so as not to fail at its end."""
    if not path.exists():
        return
    if not path.is_file():
        raise ValueError(f"{path} is a folder or a device, where a file must go")
    if path.stat().st_size and not ours(path):
        raise ValueError(
            f"{path} is not a file that oddsbook wrote for this, or has been edited since; "
            "move it, or choose another place"
        )
    # The mode is read as well, because `os.access` lets root write to any file.
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise ValueError(f"{path} is read-only; make it writable, or choose another place")


@contextmanager
def writing(path: Path, ours: Ours = nothing) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole and on disk."""
    require_writable(path, ours)
    with _draft(path) as draft, _opened(draft, path) as file:
        yield file


def write(path: Path, content: str | bytes, ours: Ours = nothing) -> None:
    write_all({path: content.encode() if isinstance(content, str) else content}, ours)


def write_all(changes: Changes, ours: Ours = nothing) -> None:
    """Make all of the changes, or none if the disk fills up. Only our own files are removed."""
    written = {
        path: content
        for path, content in changes.items()
        if content is not None and file_digest(path) != digest(content)
    }
    removed = [path for path in changes if changes[path] is None and path.is_file() and ours(path)]
    for path in [*written, *removed]:
        require_writable(path, ours)
    with ExitStack() as drafts:
        # The stack unwinds backwards, so this puts the files in place in the order given.
        for path, content in reversed(written.items()):
            with _opened(drafts.enter_context(_draft(path)), path) as file:
                file.write(content)
    for path in removed:
        path.unlink()


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A name beside `path`, whose file replaces it on success. A link keeps pointing at it."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(target.parent)
    writer = f"oddsbook-{os.getpid()}-{threading.get_native_id()}"
    draft = target.with_name(f".{digest(target.name)[:12]}.{writer}.part")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _opened(draft: Path, path: Path) -> Iterator[BinaryIO]:
    with naming(path), draft.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _remove_abandoned_drafts(folder: Path) -> None:
    """A process that is killed cannot remove its drafts, so the next save in their folder does."""
    for draft in folder.glob(".*.oddsbook-*.part"):
        import psutil  # It is slow to import, and drafts are seldom found.

        writer = re.search(r"oddsbook-(\d{1,9})-\d+\.part$", draft.name)
        if writer and not psutil.pid_exists(int(writer[1])):
            with suppress(OSError):
                draft.unlink()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put `path` in an error that names no file, as that of a full disk does not."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).endswith(".part")):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


class Manifest:
    """The checksums of the files that we wrote under `root`. An edited file is the user's."""

    NAME = ".oddsbook-files.json"
    _FORMAT = (("format", "oddsbook-files"), ("version", 1))

    def __init__(self, root: Path) -> None:
        self.root, self._path = root, root / self.NAME
        self._digests = self._read() if self._path.exists() else {}

    @property
    def files(self) -> list[Path]:
        """Every file that we wrote, whatever has become of it since."""
        return list(self._digests)

    def owns(self, path: Path) -> bool:
        return path in self._digests and file_digest(path) in self._digests[path]

    def write(self, changes: Changes) -> None:
        """`write_all`, over none but our own unedited files, keeping the manifest up to date."""
        new = {path: {digest(content)} for path, content in changes.items() if content is not None}
        # Until all is in place both checksums stand, so a file is ours even if we are killed.
        both = self._digests | {path: new[path] | self._digests.get(path, set()) for path in new}
        write_all(
            {self._path: self._listing(both), **changes},
            lambda path: path == self._path or self.owns(path),
        )
        self._digests = {path: sums for path, sums in self._digests.items() if path not in changes}
        self._digests |= new
        write(self._path, self._listing(self._digests), anything)

    def _listing(self, digests: Mapping[Path, set[str]]) -> bytes:
        files = {path.relative_to(self.root).as_posix(): sorted(digests[path]) for path in digests}
        return json.dumps(dict(self._FORMAT, files=files), indent=1, sort_keys=True).encode()

    def _read(self) -> dict[Path, set[str]]:
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            content = json.loads(self._path.read_bytes())
            if all(content[key] == value for key, value in self._FORMAT):
                places = {Path(name): set(sums) for name, sums in content["files"].items()}
                # A name that leads out of the folder is none of ours.
                inside = [name for name in places if not name.anchor and ".." not in name.parts]
                return {self.root / name: places[name] for name in inside}
        raise ValueError(f"{self._path} is not a manifest of version 1; choose another folder")


def header(magic: bytes, version: int, checksum: str) -> bytes:
    """How a model's file begins: what the file is, its format, and the digest of its body."""
    return magic + _HEADER.pack(version, bytes.fromhex(checksum))


def read_format(file: BinaryIO, kind: str, magic: bytes, versions: list[int], rest: int) -> bytes:
    """Check a binary file's kind and format, and return the `rest` bytes of its header."""
    start = file.read(len(magic) + 4 + rest)
    if not start or not magic.startswith(start[: len(magic)]):
        raise ValueError(f"{file.name} is not an oddsbook {kind} file")
    if len(start) < len(magic) + 4 + rest:
        raise ValueError(f"{file.name} is truncated")
    if (found := int.from_bytes(start[len(magic) : len(magic) + 4], "little")) not in versions:
        known = " and ".join(map(str, versions))
        raise ValueError(f"{file.name} has {kind} format {found}; this version reads {known}")
    return start[len(magic) + 4 :]


def read_header(file: BinaryIO, kind: str, magic: bytes, *versions: int) -> str:
    """The digest that `header` wrote, if the file is of this kind and of one of these formats."""
    return read_format(file, kind, magic, [*versions], rest=32).hex()
