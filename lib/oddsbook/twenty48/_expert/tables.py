"""Exact solutions of formations, pruned to the positions that good play comes to.

A formation is a set of large tiles that sit still in a corner while the next one is built beside
them. A position of its table keeps one byte for each move, which is the move's grade. The grade
is 0 if the move shifts a locked tile or is not legal. Otherwise it rises with the move's chance,
in steps that are finest near certainty.

A *brief* table mostly marks only the best move, which more than halves its size. It serves for
play, while the chances that people are shown come from the others.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oddsbook._jit import kernel
from oddsbook.twenty48._engine import (
    FOUR_CHANCE,
    ONES,
    SYMMETRIES,
    Bits,
    U,
    cell,
    cells_holding,
    empty_cells,
    slides,
    tile_sum,
    turned,
    turned_move,
)
from oddsbook.twenty48._intrinsics import count_bits

SURE = 255
SHAKY = 198  # Under this grade, which is 95%, it may pay to shift a formation's tiles.
_HALF_TURN = 3  # It puts the largest free tiles in a key's high bits, so that sorted keys compress.
_FEWEST_LOCKED = 5
_CODE_GOAL = 9  # Beside the large tiles of a position code, a 512 is the next thing to make.
_SCRAMBLE = U(0x9E37_79B9_7F4A_7C15)
_PAIRS = U(0x0101_0101_0101_0101)
_NEVER_MERGING = U(0xEDCF_DCFE_CFED_FEDC)  # No row or column of these large tiles has two alike.
# In a brief table, a position with less risk than this must come up more often in proportion,
# since the search does little harm there. No position counts for less than the share _SAFEST.
_RISKY, _SAFEST = 0.01, 0.01
_OPENING = 48  # Play comes into a table before its free tiles have this sum.
_CLOSING = 16  # A table that leads on matters only once they lack no more of the goal.
_HOPELESS = 0.01
_PLAUSIBLE = 0.9  # A move is plausible if it keeps this share of the best move's chance.


class Formation(NamedTuple):
    """So many locked tiles in each row from the top left, and the tile to make beside them."""

    rows: tuple[int, ...]
    goal: int
    at: tuple[int, int] | None = None
    brief: bool = False
    slides: bool = False  # Its large tiles may shift at the end; see `solves`.
    leads_on: bool = False  # Its last moves prepare for the 512 that comes next; see there too.

    @property
    def locked(self) -> list[tuple[int, int]]:
        return [(row, col) for row, length in enumerate(self.rows) for col in range(length)]

    @property
    def mask(self) -> np.uint64:
        """All four bits of each locked cell."""
        return U(sum(15 << 4 * (4 * row + col) for row, col in self.locked))

    def board(self, free: Bits) -> list[list[int]]:
        """The rows of a board with these free tiles, beside locked ones that never merge."""
        bits = int(free) | int(self.mask)
        tiles = [1 << (bits >> 4 * index & 15) & ~1 for index in range(16)]
        return [tiles[start : start + 4] for start in range(0, 16, 4)]


class Table(NamedTuple):
    formation: Formation
    keys: np.ndarray  # Each position less the formation's mask, turned by _HALF_TURN, in order.
    grades: np.ndarray  # Four bytes for each key.


class Tables(NamedTuple):
    """Up to 16 tables in one hash table, for the kernels. The first to have a position plays it."""

    formations: np.ndarray  # A _FORMATION for each table.
    keys: np.ndarray  # See `_key`. An empty place has 0.
    grades: np.ndarray  # One uint32 for each key.


# The lowest bit of each locked cell, the goal's exponent, and the formation's flags.
_FORMATION = np.dtype(
    [("cells", "u8"), ("goal", "i8"), *((flag, "?") for flag in Formation._fields[3:])]
)


def joined(tables: list[Table]) -> Tables:
    described = [(own.mask & ONES, own.goal.bit_length() - 1, *own[3:]) for own, *_ in tables]
    formations = np.array(described, _FORMATION)
    room = sum(len(table.keys) for table in tables) * 4 // 3 + 1
    whole = Tables(formations, np.zeros(room, np.uint64), np.zeros(room, np.uint32))
    for number, (formation, keys, grades) in enumerate(tables):
        _insert(whole, number, _half_turned(keys) ^ formation.mask, grades.view("<u4").ravel())
    return whole


@kernel(_nrt=False)
def _insert(tables: Tables, table: int, boards: np.ndarray, grades: np.ndarray) -> None:
    for at in range(len(boards)):
        key = _key(tables, table, boards[at])
        place = place_of(tables.keys, key)
        tables.keys[place], tables.grades[place] = key, grades[at]


@kernel(forceinline=True, _nrt=False)
def cells_from(board: Bits, exponent: int) -> Bits:
    """The lowest bit of each cell that holds this exponent or more."""
    cells, lack = _PAIRS * U(15), _PAIRS * U(16 - exponent)
    even, odd = (board & cells) + lack, (board >> U(4) & cells) + lack
    return even >> U(4) & _PAIRS | odd & _PAIRS << U(4)


@kernel(forceinline=True, _nrt=False)
def _key(tables: Tables, table: int, board: Bits) -> Bits:
    """The board with 15 for each large tile, less two bits of the table's number in two of them."""
    large = cells_from(board, tables.formations[table].goal)
    others = large & large - U(1)
    marks = (large & -large) * U(table & 3) + (others & -others) * U(table >> 2)
    return (board | large * U(15)) - marks


@kernel(forceinline=True, _nrt=False)
def place_of(keys: np.ndarray, key: Bits) -> Bits:
    """Where the key is, or else the empty place where it belongs."""
    place = ((key ^ key >> U(31)) * _SCRAMBLE >> U(32)) * U(len(keys)) >> U(32)
    while keys[place] and keys[place] != key:
        place = place + U(1) if place + U(1) < U(len(keys)) else U(0)
    return place


@kernel(_nrt=False)
def look_up(tables: Tables, board: Bits) -> int:
    """The four moves' grades, a byte each from the lowest; 0 if no table has the position."""
    return grades_and_goal(tables, board, True)[0]


@kernel(_nrt=False)
def grades_and_goal(tables: Tables, board: Bits, brief_too: bool) -> tuple[int, int]:
    table, symmetry = formation_of(tables, board, 0)
    while table >= 0:
        grades = grades_in(tables, table, symmetry, board)
        if grades and (brief_too or not tables.formations[table].brief):
            goal = tables.formations[table].goal
            return _without_misplaced(board, goal, grades), 1 << goal
        table, symmetry = formation_of(tables, board, SYMMETRIES * table + symmetry + 1)
    return 0, 0


@kernel(forceinline=True, _nrt=False)
def grades_in(tables: Tables, table: int, symmetry: int, board: Bits) -> int:
    """The stored grades, given what `formation_of` says."""
    if table < 0:
        return 0
    key = _key(tables, table, turned(board, symmetry))
    seen, grades = int(np.int64(tables.grades[place_of(tables.keys, key)])), 0
    for move in range(4):
        grades |= grade(seen, turned_move(move, symmetry)) << 8 * move
    return grades


@kernel(_nrt=False)
def formation_of(tables: Tables, board: Bits, first: int) -> tuple[int, int]:
    """A table whose formation the board may have, or -1, and in which symmetry.

    The pairs of a table and a symmetry are tried in order, from number `first` on.
    """
    is_crowded = count_bits(cells_from(board, 6)) >= _FEWEST_LOCKED  # No goal is under 64.
    for table in range(first // SYMMETRIES, len(tables.formations) if is_crowded else 0):
        formation = tables.formations[table]
        large = cells_from(board, formation.goal)
        if count_bits(large) == count_bits(formation.cells) and _aims_at(formation, board, large):
            for symmetry in range(max(first - SYMMETRIES * table, 0), SYMMETRIES):
                if formation.slides or turned(large, symmetry) == formation.cells:
                    return table, symmetry
    return -1, 0


@kernel(forceinline=True, _nrt=False)
def _aims_at(formation: Any, board: Bits, large: Bits) -> bool:
    """Whether the formation's goal is the tile to make beside these large ones."""
    least = goal_beside(board, large * U(15))
    if formation.slides:  # All its tiles must fold up, since even two are often left out of place.
        for power in range(formation.goal, formation.goal + count_bits(large)):
            least *= cells_holding(board, power) != 0
    if formation.leads_on and cells_holding(board, formation.goal + 1):
        return False
    # Beside five tiles there is room for a sixth, so the goal need not merge.
    return least == formation.goal or (least > 0 and count_bits(large) == _FEWEST_LOCKED)


@kernel(_nrt=False)
def _without_misplaced(board: Bits, goal: int, grades: int) -> int:
    """A stored table wants its tile beside the chain's end, and counts one elsewhere as lost. Such
    a move may be sound, so it loses its grade and is left to the search."""
    for move in range(4):
        own = grade(grades, move)
        if 0 < own < best_grade(grades) and chance_of(own) < _HOPELESS:
            after = slides(board)[0][move]
            made = count_bits(cells_holding(after, goal)) > count_bits(cells_holding(board, goal))
            if made or count_bits(cells_holding(after, goal - 1)) >= 2:
                grades -= own << 8 * move
    return grades


@kernel(_nrt=False)
def goal_beside(board: Bits, mask: Bits) -> int:
    """The exponent of the least tile under `mask`; 0 unless they all differ and top the rest."""
    least, top_free, seen = 16, 0, 0
    for index in range(16):
        power = cell(board, index)
        if not cell(mask, index):
            top_free = max(top_free, power)
        elif seen >> power & 1 and power < 15:  # In a position code, 15 is any large tile.
            return 0
        else:
            least, seen = min(least, power), seen | 1 << power
    least = _CODE_GOAL if least == 15 else least
    return least if least > top_free else 0


@kernel(forceinline=True, _nrt=False)
def grade(grades: int, move: int) -> int:
    return grades >> 8 * move & 255


@kernel(forceinline=True, _nrt=False)
def best_grade(grades: int) -> int:
    return max(grade(grades, 0), grade(grades, 1), grade(grades, 2), grade(grades, 3))


@kernel(forceinline=True, _nrt=False)
def chance_of(grade: int) -> float:
    return 1 - ((SURE - grade) / (SURE - 1)) ** 2


def graded(chances: np.ndarray) -> np.ndarray:
    """Bytes for rows of four chances. Unless it is sure, the best move has its grade to itself."""
    grades = np.rint(SURE - (SURE - 1) * np.sqrt(1 - chances.clip(0, 1))).clip(2)
    best, top = chances.argmax(axis=1)[:, None], grades.max(axis=1, keepdims=True)
    grades -= (grades == top) & (top < SURE) & (np.arange(4) != best)
    return np.where(chances < 0, 0, grades).astype(np.uint8)


def twos(formation: Formation) -> np.ndarray:
    """Every way to put two, four or six 2s on the free cells."""
    alone = [1 << 4 * cell for cell in range(16) if divmod(cell, 4) not in formation.locked]
    chosen = [itertools.combinations(alone, count) for count in (2, 4, 6)]
    return np.array([*map(sum, itertools.chain(*chosen))], np.uint64)


def prune(
    formation: Formation,
    state_values: Callable[[np.ndarray], np.ndarray],
    starts: np.ndarray,
    rarest: float,
    slips: float,
) -> Table:
    """The positions that play from `starts` comes to in at least the share `rarest` of games.

    `state_values` is that of the formation's solution. A share `slips` of the moves are any
    plausible one, so that the table also holds the way back from where a search may lead. At a
    start every move is tried. A brief table is only for the expert's own games, so it has slips
    only in its opening.
    """
    waiting: dict[int, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
    for start in (starts := starts | formation.mask):
        waiting[tile_sum(start, 1)].append((np.array([start]), np.array([1 / len(starts)])))
    keys, grades, locked = [], [], tile_sum(formation.mask, 1)
    first_kept = locked + formation.leads_on * (formation.goal - _CLOSING)
    while waiting:
        total = min(waiting)
        positions, shares = merged(*map(np.concatenate, zip(*waiting.pop(total), strict=True)))
        positions, shares = positions[shares >= rarest], shares[shares >= rarest]
        chances = np.nan_to_num(state_values(positions), nan=-1)
        if formation.brief:
            worth = shares * np.clip((1 - chances.max(axis=1)) / _RISKY, _SAFEST, 1) >= rarest
            positions, shares, chances = positions[worth], shares[worth], chances[worth]
        hopeful = (chances.max(axis=1, initial=0) > 0) & (total >= first_kept)
        keys.append(_half_turned(positions[hopeful] ^ formation.mask))
        grades.append(graded(chances[hopeful]))
        is_late = formation.brief and total >= locked + _OPENING
        played = _move_shares(chances, 0 if is_late else slips)
        if not formation.brief:
            played[np.isin(positions, starts)] = 0.25
        afters = afterstates(positions)
        going_on = (played > 0) & (chances > 0) & ~holding(afters, formation.goal.bit_length() - 1)
        afters, shares = merged(afters[going_on], (played * shares[:, None])[going_on])
        if len(afters):
            boards, cells, share = spawns(afters, shares)
            waiting[total + 2].append((boards | cells, share * (1 - FOUR_CHANCE)))
            waiting[total + 4].append((boards | cells << U(1), share * FOUR_CHANCE))
    order = np.argsort(all_keys := np.concatenate(keys))
    table = Table(formation, all_keys[order], np.concatenate(grades)[order])
    return _made_brief(table) if formation.brief else table


def _made_brief(table: Table) -> Table:
    """Where the search may leave the table, it must still know which moves the table allows."""
    best = table.grades.max(axis=1, keepdims=True)
    only_best = np.where(best == SURE, SURE, SURE - 1) * (table.grades == best)
    may_leave = (best < SHAKY) & (table.formation.goal < 512)
    return table._replace(grades=np.where(may_leave, table.grades, only_best).astype(np.uint8))


def spawned(afters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each board that can follow each afterstate, with that afterstate and its chance."""
    boards, cells, shares = spawns(afters, np.ones(len(afters)))
    chances = np.outer([1 - FOUR_CHANCE, FOUR_CHANCE], shares).ravel()
    return np.concatenate([boards | cells, boards | cells << U(1)]), np.tile(boards, 2), chances


def merged(boards: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, which = np.unique(boards, return_inverse=True)
    return distinct, np.bincount(which, shares, len(distinct))


def _move_shares(chances: np.ndarray, slips: float) -> np.ndarray:
    plausible = chances >= _PLAUSIBLE * chances.max(axis=1, keepdims=True, initial=0)
    best = np.arange(4) == chances.argmax(axis=1)[:, None]
    return (1 - slips) * best + slips * plausible / plausible.sum(axis=1, keepdims=True).clip(1)


def holding(boards: np.ndarray, exponent: int) -> np.ndarray:
    pairs = boards[..., None].view(np.uint8)
    return ((pairs >> 4 == exponent) | (pairs & 15 == exponent)).any(axis=-1)


@kernel()
def _half_turned(boards: np.ndarray) -> np.ndarray:
    found = np.empty_like(boards)
    for at in range(len(boards)):
        found[at] = turned(boards[at], _HALF_TURN)
    return found


@kernel(forceinline=True, _nrt=False)
def slid(position: Bits) -> tuple[Bits, Bits, Bits, Bits]:
    """The four afterstates of a board whose large tiles are 15s, which never merge."""
    large = cells_holding(position, 15) * U(15)
    (one, two, three, four), _ = slides(position & (~large | _NEVER_MERGING))
    return _as_15s(one), _as_15s(two), _as_15s(three), _as_15s(four)


@kernel(forceinline=True, _nrt=False)
def _as_15s(board: Bits) -> Bits:
    return board | cells_from(board, 12) * U(15)


@kernel()
def afterstates(positions: np.ndarray) -> np.ndarray:
    """`slid`, as a row for each position."""
    afters = np.empty((len(positions), 4), np.uint64)
    for at in range(len(positions)):
        for move, after in enumerate(slid(positions[at])):
            afters[at, move] = after
    return afters


@kernel()
def spawns(afters: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each empty cell of each afterstate: the afterstate, a 2 on that cell, and its share."""
    boards, twos = np.empty(16 * len(afters), np.uint64), np.empty(16 * len(afters), np.uint64)
    split, count = np.empty(16 * len(afters)), 0
    for at in range(len(afters)):
        empty = empty_cells(afters[at])
        share = shares[at] / max(count_bits(empty), 1)
        while empty:
            boards[count], twos[count], split[count] = afters[at], empty & -empty, share
            empty ^= twos[count]
            count += 1
    return boards[:count], twos[:count], split[:count]
