"""A layer is a set of positions whose tiles have the same sum. Each has a place in it, from 1.

Where few such positions can be reached, as in a short game on many cells, a layer is a sorted list.
Where a fair share can, it is a bitmap over a dense numbering of them all, and a position's place is
the count of set bits up to its own.

For that numbering the free cells are split into a high half and a low half. The low halves that
have the same sum are ranked among themselves. For one sum of the whole, each high half then owns a
run of numbers, as long as the list of low halves that make up the difference:

    number = start of the high half's run + rank of the low half

With sliding tiles, the cells that they leave free are numbered in that way, whichever cells these
are. Each layout has its own stretch of the bitmap, with a bit for each of those numbers.

Position 0 stands for no position: it is never added to a layer, and its place is 0.
"""

import functools
import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from oddsbook._jit import kernel
from oddsbook._threads import thread_count
from oddsbook.twenty48._engine import Bits, U
from oddsbook.twenty48._exact.moves import SLIDING, layout_numbers, layout_table
from oddsbook.twenty48._intrinsics import count_bits

_MOST_CELLS, _MOST_HALVES, _MOST_NUMBERS = 12, 1 << 20, 1 << 32
_NUMBERS_A_POSITION = 256  # A bitmap that is any thinner costs more than it saves.
# A job has enough positions to be worth a thread, and few enough to stay in the cache.
_SMALLEST_JOB, _LARGEST_JOB = 4096, 32768
_NO_POSITIONS = np.empty(0, np.uint64)

Part = tuple[int, int]  # The words of a layer from one index up to another make one job.


# The numbering.


class Numbering(NamedTuple):
    """The way from a position to its number. A key is a position with its gaps closed."""

    steps: tuple[Bits, ...]  # To make a key, these cells move down by one, two, four and eight.
    low_bits: Bits  # So many bits of a key are its low half.
    starts: np.ndarray  # This is indexed by a key's high half.
    ranks: np.ndarray  # This is indexed by its low half.
    words: int  # The numbers of one layout take so many words of a bitmap.
    layouts: np.ndarray  # This is a `layout_table`, or empty if there are no sliding tiles.
    layout_steps: np.ndarray  # Each layout has a row: its own four `steps`, and its sliding tiles.


class Runs(NamedTuple):
    """The way back from a number to its position. The first three have an item for each run."""

    ends: np.ndarray  # This is the first number beyond the run.
    highs: np.ndarray  # This is its high half.
    offsets: np.ndarray  # Adding this turns one of its numbers into an index of `lows`.
    lows: np.ndarray


_NO_LAYOUTS = np.empty(0, np.int16), np.empty((0, 5), np.uint64)
_NO_NUMBERING = Numbering(
    (U(0),) * 4, U(0), np.empty(0, np.uint32), np.empty(0, np.uint16), 0, *_NO_LAYOUTS
)


class Ranking:
    """Numbers the ways to fill the `free` cells, where code n stands for `tiles[n]`.

    If there are `layouts`, which are sets of as many cells each, sliding tiles fill one of them.
    The bitmap of a sum under `slide_from` has room for the first layout only.
    """

    _layouts: tuple[int, ...] = ()
    _slide_from = 0

    def __init__(
        self, free: int, tiles: tuple[int, ...], layouts: tuple[int, ...] = (), slide_from: int = 0
    ) -> None:
        self.tiles, self._free, self._layouts, self._slide_from = tiles, free, layouts, slide_from
        self._cells = _cells_of(free)
        if layouts:  # The halves then make keys, whose gaps each layout opens in its own way.
            self._cells = tuple(range(len(self._cells) - layouts[0].bit_count()))
        self._split = (len(self._cells) + 1) // 2
        self._counts: dict[int, int] = {}

    def suits(self, total: int, positions: int) -> bool:
        """Whether a bitmap is the better way to hold about so many positions of this sum."""
        most = _NUMBERS_A_POSITION * positions
        halves = len(self.tiles) ** self._split
        if len(self._cells) > _MOST_CELLS or halves > min(most, _MOST_HALVES):
            return False
        return 0 < self.count(total) * self._stretches(total) < min(most, _MOST_NUMBERS)

    def count(self, total: int) -> int:
        """How many positions of one layout have this sum."""
        if total not in self._counts:
            self._counts[total] = int(self._partners(total)[1] @ self._high.counts)
        return self._counts[total]

    def words(self, total: int) -> int:
        """The length of a bitmap for this sum."""
        return -(-self.count(total) // 64) * self._stretches(total)

    def _stretches(self, total: int) -> int:
        return len(self._layouts) if self._layouts and total >= self._slide_from else 1

    def sums(self, positions: np.ndarray) -> np.ndarray:
        """The sum of each position's tiles. A code that has no tile makes it negative."""
        tiles = np.array([*self.tiles, *[-1 << 40] * 16][:16])
        if self._layouts:
            tiles[SLIDING] = 0
        pairs = np.add.outer(tiles, tiles).ravel()
        totals = np.zeros(len(positions), np.int64)
        for byte in positions.view(np.uint8).reshape(-1, 8).T:
            totals += pairs[byte]
        return totals

    @functools.lru_cache(maxsize=3)  # noqa: B019  (Only three sums are at work at one time.)
    def numbering(self, total: int) -> tuple[Numbering, Runs]:
        low, high = self._low, self._high
        starts = np.empty(high.keys[-1] + 1, np.uint32)
        runs = _lay_runs(high.keys, high.boards, high.groups, *self._partners(total), starts)
        low_bits, words = U(4 * self._split), -(-self.count(total) // 64)
        numbering = Numbering(self._steps, low_bits, starts, low.ranks, words, *self._by_layout)
        return numbering, Runs(*runs, low.boards_by_sum)

    def _partners(self, total: int) -> tuple[np.ndarray, np.ndarray]:
        """For each sum of a high half: where the low halves that complete it begin; how many."""
        low, wanted = self._low, total - self._high.sums
        group = low.sums[:-1].searchsorted(wanted)
        return low.firsts[group], low.counts[group] * (low.sums[group] == wanted)

    @property
    def _low(self) -> "_Half":
        return _half(self._cells[: self._split], self.tiles)

    @property
    def _high(self) -> "_Half":
        return _half(self._cells[self._split :], self.tiles)

    @functools.cached_property
    def _steps(self) -> tuple[Bits, ...]:
        return _closing_steps(self._cells)

    @functools.cached_property
    def _by_layout(self) -> tuple[np.ndarray, np.ndarray]:
        if not self._layouts:
            return _NO_LAYOUTS
        rows = [
            (*_closing_steps(_cells_of(self._free & ~layout)), U(SLIDING * layout))
            for layout in self._layouts
        ]
        return layout_table(np.array(self._layouts, np.uint64)), np.array(rows)


def _cells_of(cells: int) -> tuple[int, ...]:
    return tuple(cell for cell in range(16) if cells >> 4 * cell & 1)


def _closing_steps(cells: Iterable[int]) -> tuple[Bits, ...]:
    """`Numbering.steps`. A cell takes one step for each binary one of the gaps below it."""
    steps = [0, 0, 0, 0]
    for place, cell in enumerate(cells):
        for step in range(4):
            if cell - place >> step & 1:
                steps[step] |= 15 << 4 * cell
                cell -= 1 << step
    return tuple(map(U, steps))


class _Half:
    """Every way to fill a few cells, in rising order, and grouped by the sum of the tiles."""

    def __init__(self, cells: tuple[int, ...], tiles: tuple[int, ...]) -> None:
        def each_way(terms: list[np.ndarray]) -> np.ndarray:
            return functools.reduce(np.add.outer, terms[::-1], np.zeros(1, np.int64)).ravel()

        codes = np.arange(len(tiles))
        self.keys = each_way([codes << 4 * place for place in range(len(cells))])
        self.boards = each_way([codes << 4 * cell for cell in cells]).view(np.uint64)
        sums = each_way([np.array(tiles)] * len(cells))
        order = np.argsort(sums, kind="stable")
        self.boards_by_sum = self.boards[order]
        self.sums, self.firsts, self.counts = np.unique(
            sums[order], return_index=True, return_counts=True
        )
        self.groups = np.searchsorted(self.sums, sums)
        self.ranks = np.zeros(self.keys[-1] + 1, np.uint16)
        self.ranks[self.keys[order]] = np.arange(len(order)) - self.firsts.repeat(self.counts)


_half = functools.lru_cache(maxsize=8)(_Half)


@kernel()
def _lay_runs(
    keys: np.ndarray,
    boards: np.ndarray,
    groups: np.ndarray,
    firsts: np.ndarray,
    lengths: np.ndarray,
    starts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fill `starts`, and return the runs that are not empty."""
    ends, offsets = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    highs = np.empty(len(keys), np.uint64)
    number = runs = 0
    for at in range(len(keys)):
        starts[U(keys[at])] = number
        group = U(groups[at])
        if lengths[group]:
            highs[runs], offsets[runs] = boards[at], firsts[group] - number
            number += lengths[group]
            ends[runs] = number
            runs += 1
    return ends[:runs], highs[:runs], offsets[:runs]


@kernel()
def _make_keys(numbering: Numbering, positions: np.ndarray) -> None:
    """Turn positions into keys, by closing the gaps that locked and missing cells leave."""
    for at in range(len(positions)):
        key = positions[at]
        for step in range(4):
            key = _moved_down(key, numbering.steps[step], step)
        positions[at] = key


@kernel()
def _numbers_in_layouts(numbering: Numbering, positions: np.ndarray) -> np.ndarray:
    """The numbers of positions with sliding tiles, where the gaps depend on the layout."""
    numbers = layout_numbers(numbering.layouts, positions)
    for at in range(len(positions)):
        layout = U(max(numbers[at], 0))  # Position 0 has no layout, and gets number 0.
        key = positions[at] & ~numbering.layout_steps[layout, 4]
        for step in range(4):
            key = _moved_down(key, numbering.layout_steps[layout, step], step)
        numbers[at] = layout * U(64 * numbering.words) + _number_of(numbering, key)
    return numbers


@kernel(forceinline=True)
def _moved_down(key: Bits, cells: Bits, step: int) -> Bits:
    moving = key & cells
    return key ^ moving | moving >> U(4 << step)


@kernel(forceinline=True, _nrt=False)
def _number_of(numbering: Numbering, key: Bits) -> Bits:
    high, low = key >> numbering.low_bits, key & (U(1) << numbering.low_bits) - U(1)
    return U(numbering.starts[high]) + U(numbering.ranks[low])


@kernel()
def _read_bitmap(
    numbering: Numbering, runs: Runs, run: int, start: int, words: np.ndarray, positions: np.ndarray
) -> None:
    """Fill `positions` from the set bits of `words`, which begin at word `start`, in `run`."""
    layout, first = start // numbering.words, start % numbering.words
    while len(words):
        length = min(numbering.words - first, len(words))
        count = _read_layout(runs, run, 64 * first, words[:length], positions)
        if len(numbering.layouts):
            _open_gaps(numbering.layout_steps[layout], positions[:count])
        words, positions = words[length:], positions[count:]
        layout, first, run = layout + 1, 0, 0


@kernel()
def _open_gaps(steps: np.ndarray, keys: np.ndarray) -> None:
    """Turn keys into positions, by taking a layout's steps backward and adding its tiles."""
    for step in range(3, -1, -1):
        shift = U(4 << step)
        moved = steps[step] >> shift
        for at in range(len(keys)):
            moving = keys[at] & moved
            keys[at] = keys[at] ^ moving | moving << shift
    for at in range(len(keys)):
        keys[at] |= steps[4]


@kernel()
def _read_layout(runs: Runs, run: Any, first: int, words: np.ndarray, positions: np.ndarray) -> int:
    """Read `words`, which begin at number `first` of their layout, and count their positions."""
    count = U(0)
    for at in range(len(words)):
        word = words[at]
        while word:
            others = word & word - U(1)
            number = first + 64 * at + count_bits(~word & word - U(1))
            while number >= runs.ends[U(run)]:
                run += 1
            positions[count] = runs.highs[U(run)] | runs.lows[U(number + runs.offsets[U(run)])]
            count += U(1)
            word = others
    return int(np.int64(count))


# Adding positions to a layer, and finding them in it.


class Index(NamedTuple):
    """A layer as the kernels see it: a bitmap or, if it has no numbering, a list."""

    words: np.ndarray
    numbering: Numbering = _NO_NUMBERING
    before: np.ndarray = np.empty(0, np.uint32)  # So many bits are set ahead of each word.


@kernel()
def add(index: Index, positions: np.ndarray, listed: int) -> int:
    """Add `positions`, overwriting them. A list has `listed` already; return its new length."""
    words, numbering = index.words, index.numbering
    if len(numbering.starts) == 0:
        for position in positions:
            words[listed] = position
            listed += position != 0
    elif len(numbering.layouts) == 0:
        _make_keys(numbering, positions)
        for at in range(len(positions)):
            number = _number_of(numbering, positions[at])
            words[number >> U(6)] |= U(positions[at] != 0) << (number & U(63))
    else:
        numbers = _numbers_in_layouts(numbering, positions)
        for at in range(len(positions)):
            number = U(numbers[at])
            words[number >> U(6)] |= U(positions[at] != 0) << (number & U(63))
    return listed


@kernel()
def find(index: Index, positions: np.ndarray) -> None:
    """Replace each position, which must have the layer's sum, by its place; by 0 if it has none."""
    words, numbering, before = index
    if len(numbering.starts) == 0:
        _search(words, positions)
    elif len(numbering.layouts) == 0:
        _make_keys(numbering, positions)
        for at in range(len(positions)):
            number = _number_of(numbering, positions[at])
            positions[at] = _place(words, before, number, positions[at])
    else:
        numbers = _numbers_in_layouts(numbering, positions)
        for at in range(len(positions)):
            has_room = U(numbers[at] < 64 * len(words))
            number = U(numbers[at]) * has_room
            positions[at] = _place(words, before, number, positions[at] * has_room)


@kernel(forceinline=True, _nrt=False)
def _place(words: np.ndarray, before: np.ndarray, number: Bits, position: Bits) -> Bits:
    # The shift drops the later bits of the word, and leaves the position's own at the top.
    so_far = words[number >> U(6)] << (~number & U(63))
    place = U(before[number >> U(6)]) + U(count_bits(so_far))
    return place * (so_far >> U(63) & U(position != 0))


@kernel()
def _search(listed: np.ndarray, positions: np.ndarray) -> None:
    """Binary searches, all in step, so that none waits for another's memory."""
    places, span = np.zeros(len(positions), np.uint64), U(len(listed))
    while span > U(1):
        half = span >> U(1)
        for at in range(len(positions)):
            places[at] += half * U(listed[places[at] + half] <= positions[at])
        span -= half
    for at in range(len(positions)):
        is_there = span > U(0) and listed[places[at]] == positions[at]
        positions[at] = (places[at] + U(1)) * U(is_there)


@kernel()
def _count_before(words: np.ndarray) -> np.ndarray:
    """How many bits are set ahead of each word, and last of all in the whole."""
    before = np.empty(len(words) + 1, np.uint32)
    before[0] = count = 0
    for at in range(len(words)):
        count += count_bits(words[at])
        before[at + 1] = count
    return before


# The two kinds of layer.


class Layer:
    """A layer that is a sorted list."""

    is_bitmap = False

    def __init__(self, words: np.ndarray = _NO_POSITIONS) -> None:
        self.index = Index(words)

    def __len__(self) -> int:
        return len(self.index.words)

    def parts(self) -> list[Part]:
        """Jobs that hold about as many positions each."""
        return list(itertools.pairwise(_even_cuts(len(self))))

    def read(self, part: Part) -> tuple[np.ndarray, slice]:
        """The positions in a part, and their places."""
        start, end = part
        return self.index.words[start:end], slice(start + 1, end + 1)

    def places(self, positions: np.ndarray) -> np.ndarray:
        """Where positions of this layer's sum are; 0 for those that it lacks."""
        find(self.index, places := positions.copy())
        return places


class BitmapLayer(Layer):
    is_bitmap = True

    def __init__(self, words: np.ndarray, ranking: Ranking, total: int) -> None:
        numbering, self._runs = ranking.numbering(total)
        self.index = Index(words, numbering, _count_before(words))

    def __len__(self) -> int:
        return int(self.index.before[-1])

    def parts(self) -> list[Part]:
        cuts = self.index.before.searchsorted(np.array(_even_cuts(len(self)), np.uint32))
        return list(itertools.pairwise(cuts.tolist()))

    def read(self, part: Part) -> tuple[np.ndarray, slice]:
        start, end = part
        words, numbering, before = self.index
        first, last = int(before[start]), int(before[end])
        run = int(self._runs.ends.searchsorted(64 * (start % numbering.words), "right"))
        positions = np.empty(last - first, np.uint64)
        _read_bitmap(numbering, self._runs, run, start, words[start:end], positions)
        return positions, slice(first + 1, last + 1)


def _even_cuts(count: int) -> list[int]:
    """Even shares of `count` positions: as many for each thread, and none too small or large."""
    threads = min(thread_count(), count // _SMALLEST_JOB) if count >= 2 * _SMALLEST_JOB else 1
    shares = threads * -(-count // (threads * _LARGEST_JOB))
    return [count * at // max(shares, 1) for at in range(shares + 1)]
