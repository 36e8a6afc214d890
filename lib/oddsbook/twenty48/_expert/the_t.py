"""The way from five large tiles to a 65536 through the T, which makes the last 1024 most often.

     #  #  #  .        #  #  .  .        #  #  .  #        The *stray* is the large tile outside
     #  #  .  .        #  #  .  #        #  #  .  x        the block. With the largest free tile,
     .  .  .  .        .  .  .  .        .  .  .  .        x, under it, it makes the T's pair.

An L3 can hardly be turned into a T, since ten free cells leave no room to move two large tiles. So
the stray crosses to the far column while there are eleven, and the tile under it grows to a 1024.

Perfect play there comes to more positions than a file can hold. So the file has only *waypoints*:
the afterstates that most wins pass through, with their chances. A search goes from one to the next.
A position is a packed board with 15 for each large tile, and its *total* is the free tiles' sum.
"""

from typing import NamedTuple

import numpy as np

from oddsbook._jit import kernel
from oddsbook.twenty48._engine import (
    FOUR_CHANCE,
    Bits,
    U,
    cells_holding,
    empty_cells,
    tile_sum,
    top_exponent,
    transpose,
    turned,
    turned_move,
)
from oddsbook.twenty48._expert.solves import free_sums
from oddsbook.twenty48._expert.tables import SURE, Formation, cells_from, chance_of, place_of, slid
from oddsbook.twenty48._intrinsics import count_bits
from oddsbook.twenty48._search import entry_place

FIVE = Formation((3, 2), 2048)
BLOCK = FIVE._replace(rows=(2, 2))
GOAL = 11  # This is the exponent of the 2048 that sets off the folding.
_IN_BLOCK, _LARGE_SUM = BLOCK.mask, (1 << 16) - 2048
_FAR = U(0x0000_1000_1000_1000)  # These cells of the far column have another under them.
_BOTTOM = U(0x0111_0000_0000_0000)
_UNDER_THE_DIAGONAL, _DIAGONAL = U(0x0111_0011_0000_0000), U(0x1000_0100_0000_0000)
# The stray must have crossed, and must have its pair, before the total outgrows these.
_CROSSED, PAIRED = 128, 384
_SPARE = 64  # Beside two of the largest free tile there may be so much more.
# A spawn adds 2 or 4, so no game can skip two totals in a row. Only two in every four have
# waypoints, which halves the file.
_STRIDE = 8
_STRIDES = (2048 + _SPARE) // _STRIDE + 2
# From the lowest bits up. The cells that vary most come first, so that sorted keys compress.
_KEY_CELLS = (12, 8, 13, 9, 14, 10, 6, 2, 15, 11, 7, 3)
_DEPTH = 3  # The search first looks so many spawns ahead.
_CLOSE = 0.5  # Moves that keep this share of the best chance get one more spawn.
_BY_AN_L3 = 0.08  # A board that still has its chain makes the 65536 about so often without the T.


class Route(NamedTuple):
    """The waypoints as a file keeps them."""

    keys: np.ndarray = np.zeros(0, np.uint64)  # Each has the _KEY_CELLS, and they are in order.
    grades: np.ndarray = np.zeros(0, np.uint8)  # Each stands for a share of the `best` chance.
    best: np.ndarray = np.zeros(0)  # There is one for every _STRIDE totals.


class Waypoints(NamedTuple):
    """The waypoints for the kernels. Each stride has a hash table of its own, which a search can
    keep in the cache. An empty place has 0."""

    afters: np.ndarray
    chances: np.ndarray
    bounds: np.ndarray  # Where each stride's places begin.


def route_of(afters: np.ndarray, chances: np.ndarray) -> Route:
    strides = totals(afters) // _STRIDE
    np.maximum.at(best := np.zeros(strides.max() + 1), strides, chances)
    grades = np.rint(SURE - (SURE - 1) * np.sqrt(1 - chances / best[strides])).astype(np.uint8)
    keys = np.zeros_like(afters)
    for place, cell in enumerate(_KEY_CELLS):
        keys |= (afters >> U(4 * cell) & U(15)) << U(4 * place)
    order = np.argsort(keys)
    return Route(keys[order], grades[order], best)


def waypoints_of(route: Route) -> Waypoints:
    afters = np.full_like(route.keys, _IN_BLOCK)
    for place, cell in enumerate(_KEY_CELLS):
        afters |= (route.keys >> U(4 * place) & U(15)) << U(4 * cell)
    strides = totals(afters) // _STRIDE
    chances = np.array([*map(chance_of, range(SURE + 1))])[route.grades] * route.best[strides]
    # Most searches are for an afterstate that is not there, and those need empty places to end at.
    bounds = np.cumsum([0, *2 * np.bincount(strides, minlength=_STRIDES) + 1])
    waypoints = Waypoints(np.zeros(bounds[-1], np.uint64), np.zeros(bounds[-1], np.float32), bounds)
    _insert(waypoints, afters, chances)
    return waypoints


@kernel(_nrt=False)
def _insert(waypoints: Waypoints, afters: np.ndarray, chances: np.ndarray) -> None:
    for at in range(len(afters)):
        place = _place(waypoints, afters[at], free_sums(afters[at])[0])
        waypoints.afters[place], waypoints.chances[place] = afters[at], chances[at]


@kernel(forceinline=True, _nrt=False)
def _place(waypoints: Waypoints, after: Bits, total: int) -> Bits:
    first, end = waypoints.bounds[total // _STRIDE], waypoints.bounds[total // _STRIDE + 1]
    return U(first) + place_of(waypoints.afters[first:end], after)


@kernel(forceinline=True, _nrt=False)
def has_waypoints(total: int) -> bool:
    return total % _STRIDE < 4


@kernel(forceinline=True, _nrt=False)
def upright(position: Bits) -> Bits:
    """The position or its transpose, whichever has the stray toward the far column."""
    large = cells_holding(position, 15)
    if large & _DIAGONAL:
        return min(position, transpose(position))
    return transpose(position) if large & _UNDER_THE_DIAGONAL else position


@kernel()
def all_upright(positions: np.ndarray) -> np.ndarray:
    found = np.empty_like(positions)
    for at in range(len(positions)):
        found[at] = upright(positions[at])
    return found


@kernel()
def totals(positions: np.ndarray) -> np.ndarray:
    found = np.empty(len(positions), np.int64)
    for at in range(len(positions)):
        found[at] = free_sums(positions[at])[0]
    return found


@kernel(forceinline=True, _nrt=False)
def progress(position: Bits) -> tuple[bool, bool]:
    """Whether an upright position is within the limits of the early solve, and of the late one.

    A late one has its pair, except while the pair's tile merges, which it may do anywhere.
    """
    large = cells_holding(position, 15)
    free, under = position - large * U(15), (large & _FAR) << U(16)
    total, top = free_sums(position)[0], top_exponent(free)
    tops = cells_holding(free, top)
    merging = top >= 8 and total <= (count_bits(tops) << top) + _SPARE
    # Good play keeps its larger tiles off the bottom row.
    fallen = cells_from(free, 8 if under & tops else 7) & _BOTTOM != 0
    crossed = under != 0 and total <= (2 << top) + _SPARE and (merging or not fallen)
    late = crossed and top >= 7 and (merging or under & tops != 0)
    return large != 0 and total <= (PAIRED if crossed else _CROSSED), late


@kernel(forceinline=True, _nrt=False)
def has_five_large(board: Bits) -> bool:
    """Whether a real board has one of each tile from 2048 to 32768."""
    return count_bits(cells_from(board, GOAL)) == 5 and tile_sum(board, GOAL) == _LARGE_SUM


@kernel(_nrt=False, error_model="numpy")
def grades_of(
    waypoints: Waypoints, seen: np.ndarray, board: Bits, has_chain: bool, chances: np.ndarray
) -> int:
    """As `tables.look_up`, for a real board that `has_five_large`; 0 if the T is not the way.

    Each grade stands for a share of the best move's chance. `seen` is a transposition table, and
    `chances` is room for four numbers.
    """
    for symmetry in range(4 if len(waypoints.afters) > _STRIDES else 0):
        position = turned(board | cells_from(board, GOAL) * U(15), symmetry)
        if position & _IN_BLOCK == _IN_BLOCK and free_sums(position)[0] <= 2048 + _SPARE:
            best, grades = _value_moves(waypoints, seen, position, chances), 0
            for move in range(4 if best > _BY_AN_L3 * has_chain else 0):
                share = chances[turned_move(move, symmetry)] / best
                behind = int(np.ceil((SURE - 3) * np.sqrt(1 - share)))
                grades |= (SURE - 1 - behind) * (share > 0) << 8 * move
            return grades
    return 0


@kernel(forceinline=True, _nrt=False)
def _value_moves(
    waypoints: Waypoints, seen: np.ndarray, position: Bits, chances: np.ndarray
) -> float:
    """Fill in the four `chances`, and return the best. If all seem lost, it looks deeper still."""
    afters, total, best = slid(position), free_sums(position)[0], 0.0
    chances[:] = 0
    for depth in range(_DEPTH, _DEPTH + 3):
        least = _CLOSE * best
        for move in range(4):
            if afters[move] != position and chances[move] >= least:
                chances[move] = _chance(waypoints, seen, afters[move], total, depth)
                best = max(best, chances[move])
        close = 0
        for move in range(4):
            close += chances[move] >= _CLOSE * best
        if best and (depth > _DEPTH or close == 1):
            break
    return best


@kernel(_nrt=False, error_model="numpy")
def _chance(waypoints: Waypoints, seen: np.ndarray, after: Bits, total: int, depth: int) -> float:
    """An afterstate's chance, if a line that has met no waypoint within `depth` spawns is lost.

    A 4 counts as two spawns. A line is always followed to a total that has waypoints.
    """
    if after & _IN_BLOCK != _IN_BLOCK:
        return 0.0
    if cells_holding(after, GOAL):
        return 1.0
    after = upright(after)
    if has_waypoints(total):
        place = _place(waypoints, after, total)
        if waypoints.afters[place] or not depth:
            return np.float64(waypoints.chances[place])
    entry, tag = seen[entry_place(seen, after)], -1 - depth  # The other search's tags are positive.
    if entry.after != after or entry.tag != tag:
        empty, mean = empty_cells(after) if max(progress(after)) else U(0), 0.0
        for spawn in range(2 * count_bits(empty)):
            is_four, best = spawn & 1, 0.0
            position = after | (empty & -empty) << U(is_four)
            empty &= empty - U(is_four)
            later, left = total + 2 + 2 * is_four, max(depth - 1 - is_four, 0)
            # Moves that miss the waypoints are followed only if they all do.
            for further in range(0 if has_waypoints(later) else left, left + 1, max(left, 1)):
                for other in slid(position):
                    if other != position:
                        best = max(best, _chance(waypoints, seen, other, later, further))
                if best:
                    break
            mean += best * (FOUR_CHANCE if is_four else 1 - FOUR_CHANCE)
        entry.after, entry.tag, entry.value = after, tag, mean / count_bits(empty_cells(after))
    return np.float64(entry.value)
