"""What the exact solvers return: a table of values, the questions that it answers, and its file.

Format 2 of the file, little-endian:

    22 bytes   "oddsbook 2048 solution"
     4         the format, 2
     8         the length of the whole file
     8         the length of the description
    the description, in JSON: the problem, its starts, and the size of each layer
    for each layer, its words (uint64) and then its values (float64); see `layers.py`
    32         SHA-256 of all the above

Format 1 is the same, but its description says nothing of sliding tiles, layouts or slips.
"""

import dataclasses
import json
import math
import mmap
import os
import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
import pandas as pd

from oddsbook import _files
from oddsbook._progress import progress
from oddsbook._tables import advice
from oddsbook.twenty48._board import MOVES, Board, Cell
from oddsbook.twenty48._exact.induction import Induction, Pruning, Spawns
from oddsbook.twenty48._exact.layers import Ranking
from oddsbook.twenty48._exact.moves import (
    NOT_ALLOWED,
    allow_for_slips,
    canonicalize,
    layout_numbers,
    slide_all,
)
from oddsbook.twenty48._exact.problem import Cells, Encoding, Problem, State, checked_cells
from oddsbook.twenty48._exact.storage import Budget, Forecast, LayerStore, TooLargeError, last_sum

_MAGIC, _FORMAT = b"oddsbook 2048 solution", 2
_LENGTHS = struct.Struct("<QQ")
_DIGEST_BYTES = 32
_LARGE_TILE = 64  # To a forecast, a start's tiles of this size only take up their cells.


class Solution:
    """Perfect play toward one goal. Get one from `solve`, `solve_formation` or `load`.

    >>> from oddsbook.twenty48 import Rules, solve
    >>> solve(Rules(rows=2, cols=2), goal=32)
    Solution(goal=32, value=0.082887, states=75)
    """

    _sliding: Cells = ()  # The sliding tiles lie on these cells at the start.

    def __init__(
        self, table: "ValueTable", starts: dict[Board, float], sliding: Cells = ()
    ) -> None:
        self._sliding = sliding
        self._problem, self._table, self._starts = table.encoding.problem, table, starts
        self._detour = table  # This is the latest table for a board that the start cannot lead to.
        values = np.nanmax(self.move_values(starts), axis=1, initial=0).tolist()
        self._value = sum(
            chance * (1.0 if self._problem.is_won(board) else value)
            for (board, chance), value in zip(starts.items(), values, strict=True)
        )

    @property
    def value(self) -> float:
        """From the start: the chance of the goal, or the mean of the points still to come."""
        return min(self._value, 1.0) if self._problem.goal else self._value

    @property
    def states(self) -> int:
        """How many positions with a player to move were solved, mirror images counting once."""
        return self._table.states

    @property
    def afterstates(self) -> int:
        """Likewise, the positions with a tile about to spawn."""
        return self._table.afterstates

    def advise(self, board: Any, sliding: Iterable[Cell] | None = None) -> pd.DataFrame:
        """Each move that may be made on `board`, with the value of choosing it, best first.

        A board that the start cannot lead to is solved there and then. The sliding tiles are known
        by their values, so their cells need be given only if other tiles are just as large.
        """
        values = zip(
            MOVES, self._move_values([self._state(board, sliding)])[0].tolist(), strict=True
        )
        return advice((move, value) for move, value in values if value >= 0)

    def move_values(self, boards: Iterable[Any]) -> np.ndarray:
        """`advise` for many boards: a row each, in the order of `MOVES`; NaN if not allowed."""
        return self._move_values([self._state(board) for board in boards])

    def packed_move_values(self, bitboards: np.ndarray) -> np.ndarray:
        """A row of four for each 4x4 board in 64 bits, whose locked cells are ignored.

        A move that is not allowed has -1. Nothing more is solved, so one that leaves the table has
        NaN. Any tile that the free cells could not otherwise hold is taken for a sliding tile.
        """
        return self._table.look_up(self._table.encoding.encode_packed(bitboards))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the solution to one file, atomically, and never over a file of another kind."""
        with _files.writing(Path(path), _files.begins_with(_MAGIC)) as file:
            _write(file, _describe(self._table, self._starts, self._sliding), self._table.layers)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The solution that was saved at `path`. It has no further need of the file."""
        with Path(path).open("rb") as file:
            described = _read_description(file)
            table = _read_table(file, described)
        starts = {Board(tiles): chance for tiles, chance in described["starts"]}
        return cls(table, starts, _with_tuples(described["sliding"]))

    def __repr__(self) -> str:
        goal = self._problem.goal or "score"
        return f"Solution(goal={goal!r}, value={self.value:.6f}, states={self.states})"

    def _state(self, position: Any, sliding: Iterable[Cell] | None = None) -> State:
        problem = self._problem
        board = problem.checked_board(position)
        if sliding is not None:
            if not problem.formation:
                raise ValueError("only a formation can have sliding tiles")
            return problem.state(board, checked_cells("sliding", sliding, problem.shape))
        if not self._sliding or board in self._starts:
            return problem.state(board, self._sliding)
        [start] = self._starts
        tiles = [start.tiles[row][col] for row, col in self._sliding]
        return problem.state(board, problem.find_sliding(board, tiles))

    def _move_values(self, states: Sequence[State]) -> np.ndarray:
        values = self._table.move_values(states)
        for at in np.flatnonzero(np.isnan(values).any(axis=1)).tolist():
            values[at] = self._by_detour(states[at])
        return np.where(values == NOT_ALLOWED, np.nan, values)

    def _by_detour(self, state: State) -> np.ndarray:
        if np.isnan(self._detour.move_values([state])).any():
            self._detour = self._table  # This lets go of the last one's memory first.
            self._detour = solve_table(self._problem, [state], self._table.size)
        return self._detour.move_values([state])[0]


@dataclasses.dataclass(eq=False)
class ValueTable:
    """The values of the afterstates, and how many states and afterstates were solved.

    Its rows of move values have `NOT_ALLOWED` for a move that may not be made, and NaN for one
    that leaves the table.
    """

    encoding: Encoding
    layers: LayerStore
    states: int
    afterstates: int

    @property
    def size(self) -> int:
        """The bytes of memory that it takes."""
        return self.layers.arrays.in_memory + self.encoding.dynamics.lines.nbytes

    def move_values(self, states: Sequence[State]) -> np.ndarray:
        """A row for each state, in the order of `MOVES`."""
        encoding, problem = self.encoding, self.encoding.problem
        values = np.full((len(states), 4), np.nan)
        covered = [at for at, state in enumerate(states) if encoding.covers(state)]
        rows = self.look_up(np.array([encoding.encode(states[at]) for at in covered], np.uint64))
        values[covered] = rows[:, [encoding.moves.index(move) for move in MOVES]]
        for at, (board, _) in enumerate(states):
            if problem.is_won(board):
                allowed = set(board.moves) - problem.banned
                values[at] = [1 if move in allowed else NOT_ALLOWED for move in MOVES]
        return values

    def look_up(self, states: np.ndarray) -> np.ndarray:
        """A row for each encoded state, in the order of the encoding's moves."""
        dynamics = self.encoding.dynamics
        afters, rewards = slide_all(dynamics, states)
        values = rewards + np.where(afters, self.layers.look_up(afters), 0)
        if dynamics.slip:
            allow_for_slips(values, dynamics.slip, dynamics.slip_to)
        rows = values.reshape(4, -1).T
        if self.encoding.sliding:
            rows[layout_numbers(dynamics.layouts, states) < 0] = np.nan
        return rows


# Setting up a solve.


def solve_table(
    problem: Problem,
    states: Sequence[State],
    spent: int = 0,
    most_states: float = math.inf,
    pruning: Pruning | None = None,
) -> ValueTable:
    """Perfect play from `states`, which must have the same locked codes and as many sliding tiles.

    `spent` is how many bytes of the memory limit other tables have taken.
    """
    codes, (board, sliding) = problem.codes(states), states[0]
    encoding = Encoding(problem, codes, problem.locked_codes(board, codes), len(sliding))
    starts = _starts(encoding, states)
    tiles = _tiles(encoding, max(starts, default=0))
    ranking = _ranking(encoding, tiles, pruning.late if pruning else 0)
    budget = Budget(problem.memory_gb, spent, most_states)
    forecast = Forecast() if pruning else _forecast(encoding, states)
    solve = Induction(encoding.dynamics, _spawns(problem), ranking, budget, forecast, pruning)
    try:
        solve.run(starts)
        return ValueTable(encoding, solve.afters, solve.states, solve.afterstates)
    except TooLargeError as error:
        reason = str(error)
    except MemoryError:
        reason = "the system refused this solve more memory; ask for less"
    # The first error is let go by now, since its traceback would keep the last layers alive.
    raise TooLargeError(reason)


def _starts(encoding: Encoding, states: Sequence[State]) -> dict[int, np.ndarray]:
    """The positions to start from, by their sum."""
    by_sum = defaultdict(list)
    for state in states:
        if not encoding.problem.is_won(state.board):
            by_sum[sum(encoding.problem.free_tiles(state.board))].append(encoding.encode(state))
    starts = {total: np.array(positions, np.uint64) for total, positions in by_sum.items()}
    for positions in starts.values():
        canonicalize(encoding.dynamics, positions)
    return starts


def _ranking(encoding: Encoding, tiles: tuple[int, ...], slide_from: int = 0) -> Ranking:
    return Ranking(int(encoding.dynamics.free), tiles, encoding.layouts, slide_from)


def _tiles(encoding: Encoding, total: int) -> tuple[int, ...]:
    """By their codes, the tiles that can follow a start of this sum or less."""
    problem = encoding.problem
    largest = last_sum(total, len(problem.free_cells) - encoding.sliding)
    if problem.goal and not problem.formation:
        largest = min(largest, problem.goal // 2)
    return (0, *(tile for tile in encoding.codes if tile <= largest))


def _spawns(problem: Problem) -> Spawns:
    two, four = 1 - float(problem.four_chance), float(problem.four_chance)
    if problem.goal == 4 and not problem.formation:
        return Spawns((two, 0.0), winning=four)
    return Spawns((two, four), winning=0.0)


def _forecast(encoding: Encoding, states: Sequence[State]) -> Forecast:
    problem = encoding.problem
    cells = len(problem.free_cells) - encoding.sliding
    # On few cells the tiles soon mix with those of the start, and only a goal's size stays apart.
    least = problem.goal if cells < 12 else min(problem.goal, _LARGE_TILE)
    [large, *others] = {
        tuple(sorted(tile for tile in problem.free_tiles(board) if tile >= least))
        for board, _ in states
    }
    if others or problem.banned or not problem.formation:  # A ban leaves ever less in reach.
        return Forecast()
    # Three tiles that are held in place cannot cramp the play. More can, and then under a tenth of
    # the ways are reached.
    held = len(problem.locked) + (encoding.sliding if problem.layouts else 0)
    layouts = max(len(encoding.layouts), 1) / encoding.dynamics.symmetries.bit_count()
    return Forecast(cells - len(large), problem.goal, sum(large), 0.1 * layouts if held > 3 else 0)


# The file.


def _describe(table: ValueTable, starts: dict[Board, float], sliding: Cells) -> dict[str, Any]:
    encoding, layers = table.encoding, table.layers
    return {
        "problem": dataclasses.asdict(encoding.problem)
        | {"banned": sorted(encoding.problem.banned)},
        "codes": list(encoding.codes.items()),
        "locked_codes": encoding.locked,
        "tiles": layers.ranking.tiles,
        "starts": [(board.tiles, chance) for board, chance in starts.items()],
        "sliding": sliding,
        "states": table.states,
        "afterstates": table.afterstates,
        "layers": [
            (total, layers.is_bitmap[total], len(layers.words(total)), len(layers.values(total)))
            for total in layers
        ],
    }


def _layer_bytes(described: dict[str, Any]) -> int:
    return sum(8 * (words + values) for *_, words, values in described["layers"])


def _write(file: BinaryIO, described: dict[str, Any], layers: LayerStore) -> None:
    text, opening = json.dumps(described).encode(), _MAGIC + _FORMAT.to_bytes(4, "little")
    length = len(opening) + _LENGTHS.size + len(text) + _layer_bytes(described) + _DIGEST_BYTES
    file.write(opening + _LENGTHS.pack(length, len(text)) + text)
    with progress("Saving", _layer_bytes(described), "bytes") as bar:
        for total in layers:
            bar.update(file.write(layers.words(total).data) + file.write(layers.values(total).data))
    file.flush()
    file.write(bytes.fromhex(str(_files.file_digest(Path(file.name)))))


def _read_description(file: BinaryIO) -> dict[str, Any]:
    """Check the whole file, and leave it at its first layer."""
    header = _files.read_format(file, "solution", _MAGIC, [1, _FORMAT], _LENGTHS.size)
    length, description_length = _LENGTHS.unpack(header)
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        if len(whole) < length:
            had = f"it has {len(whole):,} of its {length:,} bytes"
            raise ValueError(f"{file.name} is truncated: {had}")
        with memoryview(whole)[:-_DIGEST_BYTES] as body:
            if _files.digest(body) != whole[-_DIGEST_BYTES:].hex():
                raise ValueError(f"{file.name} is damaged: its checksum does not match")
    return {"sliding": [], **json.loads(file.read(description_length))}


def _read_table(file: BinaryIO, described: dict[str, Any]) -> ValueTable:
    fields = {name: _with_tuples(value) for name, value in described["problem"].items()}
    fields["banned"] = frozenset(fields["banned"])
    problem = Problem(**fields)
    codes, locked = dict(described["codes"]), tuple(described["locked_codes"])
    encoding = Encoding(problem, codes, locked, len(described["sliding"]))
    budget = Budget(problem.memory_gb)
    budget.require_storage(_layer_bytes(described))
    layers = LayerStore(_ranking(encoding, tuple(described["tiles"])), budget.room)
    with progress("Loading", len(described["layers"]), "layers") as bar:
        for total, is_bitmap, word_count, value_count in described["layers"]:
            layers.put(total, np.fromfile(file, np.uint64, word_count), is_bitmap)
            layers.put_values(total, np.fromfile(file, np.float64, value_count))
            bar.update()
    return ValueTable(encoding, layers, described["states"], described["afterstates"])


def _with_tuples(value: Any) -> Any:
    """JSON gives lists where there were tuples."""
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
