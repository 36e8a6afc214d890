"""The shipped models' arrays, kept unpacked in the cache, since unpacking takes over a second."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from oddsbook import _files

_FORMAT = 4


def kept(checksum: str, unpack: Callable[[], Sequence[np.ndarray]]) -> Sequence[np.ndarray]:
    """`unpack()`, for the model with this checksum. A copy that cannot be read is made again.

    The arrays are read and not mapped. That takes a tenth of a second, and puts them on huge
    pages, which a search needs because it reads them at random.
    """
    path = _files.cache() / "models" / f"{checksum}.{_FORMAT}.arrays"
    with suppress(OSError, ValueError, EOFError, TypeError), path.open("rb") as file:
        return [np.load(file) for _ in range(int(np.load(file)))]
    arrays = unpack()
    # The copy only saves time, so a full disk is no reason to stop.
    with suppress(OSError, ValueError), _files.writing(path, _files.anything) as file:
        for array in (np.array(len(arrays)), *arrays):
            np.save(file, array)
    return arrays
