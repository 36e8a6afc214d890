"""The solves behind the tables. Most lock the formation and stop at the goal, but two things pay.

A locked L3 often loses with the goal in sight, because the last merges would shift it. Where the
new tile folds up the whole block, that shift does little harm, so the block may *slide*. Perfect
play slides only in its last twenty moves or so, and the solve leaves out all earlier slides.

Play that stops at the goal does not care what it leaves. The merges that follow can leave a board
so bare that a spawn forces the chain to shift, and before the last 512 the small tiles are worth up
to four points. So a 256 is worth as much as the start that follows it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from oddsbook._jit import kernel
from oddsbook.twenty48._engine import LEFT, ONES, ROWS, UP, Bits, U, cells_holding, row
from oddsbook.twenty48._exact.induction import Pruning
from oddsbook.twenty48._exact.solution import ValueTable
from oddsbook.twenty48._expert.tables import Formation, afterstates, cells_from, spawned, twos
from oddsbook.twenty48._intrinsics import count_bits
from oddsbook.twenty48._solver import solve_codes

# Given packed boards with 15 for each large tile, it returns a value for each, or for each move.
Values = Callable[[np.ndarray], np.ndarray]

# Each layout has its four rows, with # for a large tile. The first is the L3 itself. The next ten
# are from the table that 2048EndgameTablebase calls L3f, and the rest are where the merges that
# those forbid most often lead.
_PICTURES = """
    ###.  .##.  .##.  .##.  .##.  ..#.  #.#.  ##..  ..#.  ##..  .##.  .#..  ##..  .###  ###.
    ###.  ###.  ###.  ###.  .##.  ###.  ###.  ###.  ###.  ###.  .##.  ###.  ###.  ###.  .###
    ....  #...  .#..  ..#.  ##..  ##..  .#..  ..#.  .##.  .#..  .##.  ##..  #...  ....  ....
    ....  ....  ....  ....  ....  ....  ....  ....  ....  ....  ....  ....  ....  ....  ....
"""
LAYOUTS = [
    [divmod(at, 4) for at, mark in enumerate("".join(rows)) if mark == "#"]
    for rows in zip(*map(str.split, _PICTURES.strip().splitlines()), strict=True)
]
_IN_SIGHT = 64  # The L3 may slide once the free tiles of this size and more lack only one more.
_OVERDUE = 64  # A game is given up once the free tiles are so much over the goal.
# A shifted block folds up a little less often, so a slide must gain this share of the chance.
_MARGIN = 0.004
_TIE = 1e-6
_SHIFTED = 0.5  # About so many games recover when one of a block's lower tiles has shifted.
_MEMORY_GB = 4
# It turns the 15s of a block into 16384, 8192, 4096 and 2048, and leaves a 1024 under the corner.
_AS_A_CHAIN = U(0xFFFF_FFFF_FFFB_FCDE)
# No start beside an L3 has a better chance of these tiles. Dividing by that leaves only the risk
# that a good start would avoid, which keeps the values on the scale of the other tables.
_BEST_START = {256: 0.994, 512: 0.86}

_TILES = (1 << ROWS.astype(np.int64)) * (ROWS % 15 > 0)
# For every row: the sum of its free tiles of 64 or more, in the high half; and that of them all.
_ROW_SUMS = ((_TILES * (_TILES >= _IN_SIGHT)).sum(axis=1) << 32) + _TILES.sum(axis=1)


def solved(
    formation: Formation, boards: list[Any] | None = None, learned: Values | None = None
) -> Values:
    """The moves' values on all that can follow the boards, or else the formation's `twos`.

    Given the `learned` chance that real afterstates last their stage, a block's 256 has a worth.
    """
    if formation.slides:
        table, home = _sliding(formation, boards), formation.mask & ONES
        return lambda positions: _preferring_home(positions, table.look_up(positions), home)
    if learned and formation.rows[0] == 3:
        return _for_worth(formation, boards, _worth(formation, learned))
    table = _locked(formation, boards)
    return lambda positions: table.look_up(table.encoding.encode_packed(positions))


def _worth(formation: Formation, learned: Values) -> Values:
    """One table serves chains that end in different tiles, so this is a mean over what follows."""

    def lasting(afters: np.ndarray) -> np.ndarray:
        return np.nan_to_num(learned(afters & _AS_A_CHAIN), nan=_SHIFTED)

    # The last of several merges bares the board, so it often pays to put it off.
    freely = _after([0, 1, 2, 3], lasting)
    if formation.leads_on:
        last = _starting(Formation((3, 3), 512, slides=True), _BEST_START[512])
        endings = [_ending_in([256], formation, _after([UP], last))]
    elif formation.rows == (3, 3):
        endings = [
            _ending_in([512, 256], formation, _after([UP], freely)),
            _ending_in([1024, 512, 256], formation, _after([UP], _after([LEFT], freely))),
        ]
    else:
        endings = [
            _starting(Formation((3, 3), 256, (2, 2)), _BEST_START[256]),  # The 256 makes an L3.
            _ending_in([256], formation, _after([LEFT], _starting(formation, 1))),
            _ending_in([512, 256], formation, _after([LEFT], freely)),
        ]
    return lambda afters: np.mean([ending(afters) for ending in endings], axis=0)


def _starting(formation: Formation, best: float) -> Values:
    """The chance in that formation's endgame, as a share of the `best` start's."""
    table = _sliding(formation) if formation.slides else _locked(formation)

    def share(afters: np.ndarray) -> np.ndarray:
        encoded = table.encoding.encode_packed(afters | formation.mask)
        return np.nan_to_num(table.layers.look_up(encoded)) / best

    return share


def _ending_in(tiles: list[int], formation: Formation, then: Values) -> Values:
    """The value if these real tiles, which can merge, are the formation's last."""
    cells = zip(tiles, formation.locked[-len(tiles) :], strict=True)
    lower = sum(16 - tile.bit_length() << 16 * down + 4 * across for tile, (down, across) in cells)
    return lambda afters: then(afters - U(lower))


def _after(moves: list[int], then: Values) -> Values:
    """The mean over spawns of the best of these moves."""

    def mean(afters: np.ndarray) -> np.ndarray:
        distinct, which = np.unique(afters, return_inverse=True)
        boards, before, chances = spawned(distinct)
        later = afterstates(boards)[:, moves]
        values = then(later.ravel()).reshape(later.shape) * (later != boards[:, None])
        weighed = chances * values.max(axis=1)
        return np.bincount(distinct.searchsorted(before), weighed, len(distinct))[which]

    return mean


def _solve(
    formation: Formation, boards: list[Any] | None, goal: int, layouts: Any, pruning: Any = None
) -> ValueTable:
    boards = boards or [formation.board(start) for start in twos(formation)]
    at = formation.at if goal == formation.goal else None
    return solve_codes(boards, goal, at, layouts, pruning, _MEMORY_GB)


def _locked(formation: Formation, boards: list[Any] | None = None) -> ValueTable:
    return _solve(formation, boards, formation.goal, [formation.locked])


def _sliding(formation: Formation, boards: list[Any] | None = None) -> ValueTable:
    goal, home = formation.goal, formation.mask & ONES
    pruning = Pruning(lambda afters: _kept(afters, goal, home), goal - _IN_SIGHT)
    return _solve(formation, boards, goal, LAYOUTS, pruning)


def _for_worth(formation: Formation, boards: list[Any] | None, worth: Values) -> Values:
    """Play for a 256 on the formation's cell, where `worth` values the afterstate that has it."""
    assert formation.at
    shift = U(16 * formation.at[0] + 4 * formation.at[1])

    def given(afters: np.ndarray) -> np.ndarray:
        values, made = np.zeros(len(afters)), afters >> shift & U(15) == 8
        distinct, which = np.unique(afters[made] | formation.mask, return_inverse=True)
        values[made] = worth(distinct)[which]
        return values

    # The solver is asked for a 512, so that it does not stop at the 256 by itself.
    table = _solve(formation, boards, 512, [formation.locked], Pruning(_short_of_256, 256, given))

    def move_values(positions: np.ndarray) -> np.ndarray:
        values = table.look_up(table.encoding.encode_packed(positions))
        values[np.isnan(values)] = given(afterstates(positions)[np.isnan(values)])
        return values

    return move_values


@kernel(forceinline=True)
def free_sums(board: Bits) -> tuple[int, int]:
    """The sum of the free tiles, and that of those of 64 or more."""
    both = 0
    for index in range(4):
        both += _ROW_SUMS[row(board, index)]
    return both & 0xFFFF_FFFF, both >> 32


@kernel()
def _short_of_256(afters: np.ndarray) -> np.ndarray:
    count = 0
    for after in afters:
        afters[count] = after
        count += (cells_holding(after, 8) == 0) & (0 < free_sums(after)[0] <= 256 + _OVERDUE)
    return afters[:count]


@kernel()
def _kept(afters: np.ndarray, goal: int, home: Bits) -> np.ndarray:
    count, half = 0, count_bits(U(goal - 1)) - 1
    for after in afters:
        (total, merged), large = free_sums(after), cells_from(after, 15)
        in_place, in_time = (large == home) | (merged >= goal - _IN_SIGHT), total <= goal + _OVERDUE
        # Good play keeps the first half of the goal off the bottom row, until its last merges.
        fallen = (cells_holding(after, half) >> U(48) != 0) & (merged < goal)
        afters[count] = after
        count += (after != 0) & in_place & in_time & (not fallen)
    return afters[:count]


def _preferring_home(positions: np.ndarray, chances: np.ndarray, home: Bits) -> np.ndarray:
    """Of moves that are as good, the best keeps the L3 and merges most, which eases the folding."""
    tiles = afterstates(positions)[..., None] >> np.arange(0, 64, 4, dtype=U) & U(15)
    away = ((tiles == 15) != (home >> np.arange(0, 64, 4, dtype=U) & U(1))).any(axis=-1)
    unmerged = np.sqrt(2.0 ** (tiles % U(15))).sum(axis=-1)
    return np.where(chances >= 0, chances * (1 - _MARGIN * away - _TIE * unmerged), -1)
