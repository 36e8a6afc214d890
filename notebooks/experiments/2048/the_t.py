"""The solves of `t_building.ipynb`: perfect play from five large tiles, by way of the T.

     #  #  #  .        #  #  .  .        #  #  .  #        The *stray* is the large tile outside
     #  #  .  .        #  #  .  #        #  #  .  x        the block. With the largest free tile,
     .  .  .  .        .  .  .  .        .  .  .  .        x, under it, it makes the T's pair.

A position is a packed board with 15 for each large tile. The whole game has too many, so there is
an early solve and a late one, each within limits. Their values can be achieved, but may be beaten.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from oddsbook.twenty48._board import Cell
from oddsbook.twenty48._engine import Bits, U, cells_holding, top_exponent, transpose
from oddsbook.twenty48._exact.induction import Pruning
from oddsbook.twenty48._exact.solution import ValueTable
from oddsbook.twenty48._expert.solves import free_sums
from oddsbook.twenty48._expert.tables import Formation, cells_from, twos
from oddsbook.twenty48._intrinsics import count_bits
from oddsbook.twenty48._solver import solve_codes

FIVE = Formation((3, 2), 2048, brief=True, slides=True)
BLOCK = FIVE._replace(rows=(2, 2))
CELLS = [divmod(at, 4) for at in range(16) if divmod(at, 4) not in BLOCK.locked]
FAR = U(0x0000_1000_1000_1000)  # These cells of the far column have another under them.
BOTTOM, UNDER_THE_DIAGONAL = U(0x0111_0000_0000_0000), U(0x0111_0011_0000_0000)
FIRST_PAIR = U(0x7000_F000)  # It is the stray in the far corner, over a 128.
# The stray must have crossed, and must have its pair, before the free tiles outgrow these sums.
CROSSED, PAIRED = 128, 384
SPARE = 64  # Beside two of the largest free tile there may be so much more.
TRANSPOSED_MOVES = [2, 3, 0, 1]


def solved(start: Bits) -> Callable[[np.ndarray], np.ndarray]:
    """The moves' chances of the 2048 that sets off the folding, on all that can follow `start`."""
    is_late, starts = progress(start)[1], twos(BLOCK)
    starts = starts[starts & U(0xF000_F000) == 0] | FIRST_PAIR
    # The stray keeps to the far column, but the move that makes the 2048 may pull it in.
    strays = [cell for cell in CELLS if cell[1] > 1]
    late = solve([start] if is_late else [*starts], 2048, strays, Pruning(only_late, 0))

    def in_late(afters: np.ndarray) -> np.ndarray:
        places, boards = late_among(afters)
        return np.bincount(places, np.nan_to_num(late.layers.look_up(boards)), len(afters))

    early = None if is_late else solve([start], 512, CELLS, Pruning(only_early, 0, in_late))

    def move_values(positions: np.ndarray) -> np.ndarray:
        seen = all_upright(positions)
        values, soon = late.look_up(seen), late.layers.ranking.sums(seen) <= PAIRED
        if early:
            values[soon] = np.fmax(values[soon], early.look_up(seen[soon]))
        return np.where((seen == positions)[:, None], values, values[:, TRANSPOSED_MOVES])

    return move_values


def solve(starts: list[Bits], goal: int, strays: list[Cell], pruning: Pruning) -> ValueTable:
    layouts = [sorted([*BLOCK.locked, stray]) for stray in strays]
    return solve_codes([*map(BLOCK.board, starts)], goal, None, layouts, pruning, memory_gb=4)


@njit(nogil=True)
def upright(board: Bits) -> Bits:
    """The board or its transpose, whichever has the stray toward the far column."""
    return transpose(board) if cells_holding(board, 15) & UNDER_THE_DIAGONAL else board


@njit(nogil=True)
def all_upright(boards: np.ndarray) -> np.ndarray:
    found = np.empty_like(boards)
    for at in range(len(boards)):
        found[at] = upright(boards[at])
    return found


@njit(nogil=True, forceinline=True)
def progress(board: Bits) -> tuple[bool, bool]:
    """Whether an upright board is within the limits of the early solve, and of the late one.

    A late board has its pair, except while the pair's tile merges, which it may do anywhere.
    """
    large = cells_holding(board, 15)
    free, under = board - large * U(15), (large & FAR) << U(16)
    total, top = free_sums(board)[0], top_exponent(free)
    tops = cells_holding(free, top)
    merging = top >= 8 and total <= (count_bits(tops) << top) + SPARE
    # Good play keeps its larger tiles off the bottom row.
    fallen = cells_from(free, 8 if under & tops else 7) & BOTTOM != 0
    crossed = under != 0 and total <= (2 << top) + SPARE and (merging or not fallen)
    late = crossed and top >= 7 and (merging or under & tops != 0)
    return large != 0 and total <= (PAIRED if crossed else CROSSED), late


@njit(nogil=True)
def only_late(afters: np.ndarray) -> np.ndarray:
    count = 0
    for after in afters:
        afters[count] = after
        count += progress(after)[1]
    return afters[:count]


@njit(nogil=True)
def only_early(afters: np.ndarray) -> np.ndarray:
    count = 0
    for after in afters:
        afters[count] = after
        count += progress(upright(after))[0]
    return afters[:count]


@njit(nogil=True)
def late_among(afters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the late boards are, and those boards upright."""
    places, boards, count = np.empty(len(afters), np.int64), np.empty_like(afters), 0
    for at in range(len(afters)):
        places[count], boards[count] = at, upright(afters[at])
        count += progress(boards[count])[1]
    return places[:count], boards[:count]
