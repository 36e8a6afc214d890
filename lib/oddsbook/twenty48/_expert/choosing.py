"""What values a board: a table if one has it, else a search that goes deeper where it is in doubt.

All the values are put on one scale, which is the chance of getting through the stage.
"""

import functools
import os
import threading
from typing import NamedTuple

import numpy as np

from oddsbook._jit import kernel
from oddsbook.twenty48 import _engine
from oddsbook.twenty48._engine import (
    SYMMETRIES,
    Bits,
    U,
    cell,
    empty_cells,
    fits,
    tile_sum,
    turned,
    turned_move,
)
from oddsbook.twenty48._expert import risks, the_t
from oddsbook.twenty48._expert.chains import KINDS, LOOSE
from oddsbook.twenty48._expert.risks import view
from oddsbook.twenty48._expert.tables import (
    SHAKY,
    SURE,
    Tables,
    best_grade,
    cells_from,
    chance_of,
    goal_beside,
    grade,
    look_up,
)
from oddsbook.twenty48._intrinsics import count_bits
from oddsbook.twenty48._search import Search, at_depth, downgrade, new_table, values_of

# What buys a look one move further: the least risk of the best move; how many times its odds a move
# may have and still be looked at; and the most empty cells. Each look has one such rule for a board
# with a chain, one for a loose board, and one for a loose board that is `_folding`. Chains are lost
# on crowded boards, which are the quickest to search, but a loose one is put right while it has
# room.
_ANY, _NONE = (0, 1e9, 16), (2, 1, 0)
_ALWAYS = (0, 100, 16), _ANY, _ANY
_SECOND = (5e-5, 20, 16), _ANY, _ANY
_THIRD = (5e-4, 2.5, 4), (0.3, 1.2, 16), _ANY
_FOURTH = _NONE, _NONE, (0, 2, 4)
_DEEPER = (2e-3, 2.5, 3), (0.2, 1.2, 3), (0, 2, 4)
_DEEPEST = (2e-2, 1.5, 1), (0.2, 1.15, 1), (0.2, 1.15, 1)
# These are those looks for each depth of the expert, from the second move on.
DOUBTS = [[], [_SECOND, _THIRD, _FOURTH], *([_ALWAYS] * n + [_DEEPER, _DEEPEST] for n in (2, 3, 4))]
# Good play seldom fills a board that has a short chain, so the weights can miss a danger there. A
# full board counts as having at least this risk, and each empty cell leaves a quarter of it.
_UNSEEN = 2e-3
_BLOCK = U(0x0FFF_0FFF)
_LARGE_BLOCK = U(0x0888_0888)  # These bits are set if the block's tiles are all 256 or more.
# These blocks end in a 256, a 512 and a 1024.
_IN_ORDER = np.array([0x08AB_0CDE, 0x09AB_0CDE, 0x0ABC_0DEF], np.uint64)
_KEPT_BITS = 18  # A kept table takes 4 MB. One 16 times as large was no faster.


class Workspace(NamedTuple):
    """What one thread needs."""

    stored: Tables
    solved: Tables  # These were solved on the spot.
    waypoints: the_t.Waypoints
    search: Search
    doubts: np.ndarray  # One row of DOUBTS.
    every_move: bool  # Whether a move that a table does not allow needs a value all the same.
    values: np.ndarray  # The values of the four moves.


def with_kept_table(work: Workspace, checksum: str) -> Workspace:
    """Search with the table that this thread last used for the expert with that checksum.

    Rollouts from one board meet the same positions again and again in their first moves.
    """
    table = _kept_table(checksum, threading.get_ident())
    return work._replace(search=work.search._replace(table=table))


@functools.lru_cache(maxsize=2 * (os.cpu_count() or 1))
def _kept_table(checksum: str, thread: int) -> np.ndarray:
    return new_table(_KEPT_BITS)


@kernel(_nrt=False)
def play_on(
    work: Workspace, games: np.ndarray, limits: _engine.Limits, history: np.ndarray
) -> None:
    _engine.play_on(_move_values, work, games, limits, history)


@kernel(inline="always")
def _move_values(work: Workspace, board: Bits, coins: Bits) -> tuple[float, ...]:
    value_moves(work, board, look_up(work.solved, board) or look_up(work.stored, board))
    return work.values[0], work.values[1], work.values[2], work.values[3]


@kernel(_nrt=False, error_model="numpy")
def value_moves(work: Workspace, board: Bits, grades: int) -> None:
    """Fill `work.values`, given a table's `grades` for the board, or 0."""
    if the_t.has_five_large(board):
        seen, has_chain = work.search.table, view(board).kind != LOOSE
        grades = the_t.grades_of(work.waypoints, seen, board, has_chain, work.values) or grades
    best = best_grade(grades)
    may_leave = best < SHAKY and not risks.in_last_endgames(board)
    if work.every_move or may_leave or best in (0, SURE):
        _search(work, board)
    else:
        work.values[:] = 0
    if grades:
        _defer_to_table(work.values, grades, may_leave)


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _defer_to_table(values: np.ndarray, grades: int, may_leave: bool) -> None:
    """The search chooses among sure moves, and values those that the table does not allow.

    Unless the expert `may_leave` the formation, it only says how far behind they are.
    """
    best, searched = best_grade(grades), 1e-9
    for move in range(4):
        searched = max(searched, values[move] if grade(grades, move) == best else 0)
    for move in range(4):
        share = min(max(values[move], 0) / searched, 1)
        if grade(grades, move):
            values[move] = chance_of(grade(grades, move)) - 1e-6 * (1 - share) * (best == SURE)
        elif not may_leave:
            values[move] = share * chance_of(best - 1)


@kernel(_nrt=False, error_model="numpy")
def _search(work: Workspace, board: Bits) -> None:
    """Value every move, and then again, deeper, those that are close to the best."""
    (symmetry, seen), values = _as_searched(board), work.values
    (_, _, stage, kind), known = view(seen), work.search.evaluator
    known.begun[0], known.begun[1], known.trust[0] = stage, kind, risks.trust_in_network(seen)
    context = 2 * (1 + stage * KINDS + kind) + (known.trust[0] < 1)  # A value depends on all three.
    seen = downgrade(seen) if kind == LOOSE else seen
    doubts, close, was = work.doubts[:, 1 + _folding(board) if kind == LOOSE else 0], 15, 1.0
    values[:] = 0
    for level in range(len(doubts) + 1):
        found = values_of(at_depth(work.search, level + 1, context), seen, close)
        best = max(_as_chance(known, seen, max(found)), 1e-9)
        for move in range(4):
            if close >> turned_move(move, symmetry) & 1:
                values[move] = _as_chance(known, seen, found[turned_move(move, symmetry)])
            else:  # It stays behind.
                values[move] *= min(best / was, 1)
        if level == len(doubts):
            break
        close, was = _close_moves(values, best, doubts[level], board, symmetry), best
        if not close & close - 1:
            break


@kernel(_nrt=False)
def _folding(board: Bits) -> bool:
    """Whether the large tiles add up to a new 32768 or 65536, as they do when an L3 has slid."""
    return tile_sum(board, 9) == (1 << 16 if cells_from(board, 15) else 1 << 15)


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _as_chance(known: risks.Risks, board: Bits, found: float) -> float:
    """One less the risk, given the search's value of a move from this board."""
    if known.begun[1] != LOOSE or found == -np.inf:
        return found / risks.CERTAIN
    return 1 - risks.risk_of(found / risks.sound_points(known.forecast, board) * known.trust[0])


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _close_moves(
    values: np.ndarray, best: float, doubt: np.ndarray, board: Bits, symmetry: int
) -> int:
    """The set of moves that deserve a deeper look, as the turned board calls them."""
    empty = count_bits(empty_cells(board))
    close, risk = 0, max(1 - best, _UNSEEN / (1 << 2 * empty), 1e-7)
    if risk >= doubt[0] and empty <= doubt[2]:
        for move in range(4):
            near = values[move] * (1 + doubt[1] * risk / best) >= 1
            close |= near << turned_move(move, symmetry)
    return close


@kernel(_nrt=False)
def _as_searched(board: Bits) -> tuple[int, Bits]:
    """The board with its largest corner top left, where `view` looks first; and that symmetry."""
    board = board if fits(board) else downgrade(board)  # Two 32768s could not be seen to merge.
    best = 0
    for symmetry in range(SYMMETRIES):
        seen = turned(board, symmetry)
        best = symmetry if cell(seen, 0) > cell(turned(board, best), 0) else best
        goal = goal_beside(seen, _BLOCK) if seen & _LARGE_BLOCK == _LARGE_BLOCK else 0
        if goal and view(seen).kind == LOOSE:  # A block in another order is the same game.
            return symmetry, seen & ~_BLOCK | _IN_ORDER[min(goal - 8, 2)]
    return best, turned(board, best)
