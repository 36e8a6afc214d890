"""The expert as a `Player`, and the file of what it knows beyond the shipped network.

Format 3, little-endian:

    20 bytes   "oddsbook 2048 expert"
     4         the format, 3
    32         SHA-256 of the rest
    the rest   a NumPy `.npz` that is packed with LZMA, without pickles: `weights`, `pars` (the
               baseline risks) and `usual`; for table n, `formation_n` (JSON), `gaps_n` and
               `grades_n`; and for the T, `gaps_t`, `grades_t` and `best_t`. A gap is a key less the
               one before it. The gaps are stored by bytes: all first bytes, then all second ones.

In format 2 `weights` holds the bytes of a zlib stream, there is no T, and no table is brief or
slides.
"""

import functools
import io
import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from oddsbook import _checks, _files
from oddsbook._threads import new_flag, stoppable
from oddsbook.twenty48._board import MOVES, Board, pack, packs, squeeze
from oddsbook.twenty48._engine import ANY_MOVE, Limits
from oddsbook.twenty48._expert import chains, choosing, on_the_spot, risks, the_t
from oddsbook.twenty48._expert.tables import (
    Formation,
    Table,
    Tables,
    chance_of,
    grade,
    grades_and_goal,
    joined,
    look_up,
)
from oddsbook.twenty48._network.model import Network
from oddsbook.twenty48._player import CompiledPlayer
from oddsbook.twenty48._search import SLOTS, new_search
from oddsbook.twenty48._unpacked import kept

DEFAULT_DEPTH, MAX_DEPTH = 3, 5
SHIPPED = _files.DATA / "models" / "2048.expert"
USUAL_SUMS = (1 << 17) // risks.USUAL_STEP
_SLOW_DEPTH = 4  # From this depth on, one move can take longer than Ctrl-C should.
_MAGIC, _FORMAT = b"oddsbook 2048 expert", 3
_LARGEST_FILE = 500_000_000

is_expert = _files.begins_with(_MAGIC)


class Knowledge(NamedTuple):
    tables: list[Table]
    weights: np.ndarray
    baseline_risk: np.ndarray  # For each kind of chain, the risk of a good start to a stage.
    usual: np.ndarray  # By the sum of the tiles, the final score that a sound board promises.
    route: the_t.Route = the_t.Route()  # Without one, the expert never lays out the T.


class _Loaded(NamedTuple):
    network: Network
    tables: Tables
    waypoints: the_t.Waypoints
    known: Knowledge
    checksum: str


class Expert(CompiledPlayer):
    """Plays the endgames of 4x4 from exact tables, and searches its way from one to the next.

    A move's value is a rating, which only orders the moves: 0 for the best, and down to about
    -1000 for the others. For chances, ask `goal_chances`.

    >>> Expert.load().advise("16k 8k 1k _ / 4k 2k 512 _ / 256 128 4 2 / 2 2 2 2").move[0]
    'up'
    """

    _solved: Tables | None = None  # What `for_games_from` solved.

    def __init__(self, loaded: _Loaded, depth: int, most_free: int = 10) -> None:
        if not isinstance(loaded, _Loaded):
            raise ValueError("an Expert comes from Expert.load")
        self._loaded, self._depth = loaded, depth
        # The most free cells of an endgame that it solves on the spot.
        self._most_free = min({1: 0, 2: 9}.get(depth, 10), most_free)
        self._batch = {1: 16, 2: 4}.get(depth, 1)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] | None = None, *, depth: int = DEFAULT_DEPTH
    ) -> Self:
        """The shipped expert, or the one saved at `path`. `depth`, 1 to 5, buys strength with time.

        Depth 2 mostly looks one to three moves ahead, and each greater depth about one more.
        """
        depth = _checks.whole("depth", depth, 1, MAX_DEPTH)
        file = SHIPPED if path is None else Path(path)
        return cls(_load(file, file.stat().st_mtime_ns), depth)

    @property
    def depth(self) -> int:
        return self._depth

    @property
    def checksum(self) -> str:
        """SHA-256 of its file, in hexadecimal. Stored results name their expert by it."""
        return self._loaded.checksum

    @property
    def network(self) -> Network:
        """The shipped network, which values the boards that have no chain."""
        return self._loaded.network

    def at_depth(self, depth: int) -> Self:
        """The same expert at a depth that is no greater."""
        depth = _checks.whole("depth", depth, 1, self.depth)
        return type(self)(self._loaded, depth, self._most_free)

    def solving_up_to(self, free_cells: int) -> Self:
        """The same expert, but it solves on the spot no endgame with more free cells."""
        return type(self)(self._loaded, self.depth, _checks.whole("free_cells", free_cells, 0, 10))

    def for_games_from(self, start: Board, goal: int) -> Self:
        """The same expert, which keeps what it solves for `start` when its games are resumed."""
        expert = type(self)(self._loaded, self.depth, self._most_free)
        if packs(start):
            expert._solved = self._solved_for(pack(start), goal)
        return expert

    def ratings(self, boards: np.ndarray) -> np.ndarray:
        """A row of four ratings for each packed board that has a move. Ignore an illegal move's."""
        work, found = self.workspace(new_flag()), np.empty((len(boards), 4))
        for at, board in enumerate(boards):
            choosing.value_moves(work, board, self._grades(board))
            found[at] = work.values
        return _as_ratings(found)

    def table_goal(self, board: Any) -> int:
        """The tile that `table_chances` are for, or 0 if no table has the board."""
        return self._in_full_table(Board.parse(board))[1]

    def table_chances(self, board: Any) -> dict[str, float]:
        """The chance of `table_goal` if the large tiles may never move, rounded to one byte."""
        grades, _ = self._in_full_table(Board.parse(board))
        graded = {move: grade(grades, at) for at, move in enumerate(MOVES)}
        return {move: chance_of(own) for move, own in graded.items() if own}

    def workspace(self, stop: np.ndarray) -> choosing.Workspace:
        """What the kernels of `choosing` need on one thread."""
        network, tables, waypoints, known, _ = self._loaded
        evaluator = risks.Risks(
            known.weights,
            known.baseline_risk,
            risks.new_forecast(network, known.usual),
            np.zeros(2, np.int64),
            np.ones(1),
            np.zeros((SLOTS, chains.FEATURES), np.uint32),
            np.zeros((SLOTS, 2), np.int64),
        )
        # This depth only sizes the search's table, since each board is searched to its own.
        search = new_search(evaluator, self.depth + (self.depth > 2), stop)
        return choosing.Workspace(
            stored=tables,
            solved=on_the_spot.NO_TABLES,
            waypoints=waypoints,
            search=search._replace(short_fours=True),
            doubts=np.array(choosing.DOUBTS[self.depth - 1], float).reshape(-1, 3, 3),
            every_move=True,
            values=np.zeros(4),
        )

    def __repr__(self) -> str:
        return f"<Expert {self.checksum[:12]} at depth {self.depth}>"

    def _values(self, board: Board, coins: int) -> tuple[float, ...]:
        """Past 32768 a game goes on through this, and must not stop to solve each endgame."""
        quick = self.solving_up_to(0) if board.top_tile > 32768 else self
        return CompiledPlayer._values(quick, board, coins)

    def _move_values(self, board: np.uint64, coins: np.uint64) -> Any:
        grades = self._grades(board)

        def values(stop: np.ndarray, expert: Expert = self) -> tuple[float, ...]:
            choosing.value_moves(work := expert.workspace(stop), board, grades)
            return tuple(_as_ratings(work.values).tolist())

        if self.depth < _SLOW_DEPTH:
            return values(new_flag())
        values(new_flag(), self.at_depth(1))  # Compile on this thread, which hears Ctrl-C.
        return stoppable(values)[0]

    def _grades(self, board: np.uint64) -> int:
        if stored := look_up(self._loaded.tables, board):
            return stored
        return on_the_spot.grades(int(board)) if self._most_free else 0

    def _in_full_table(self, board: Board) -> tuple[int, int]:
        """The grades and the goal, from a table that is not brief."""
        if not board.moves:
            return 0, 0
        bits = pack(squeeze(board))
        grades, goal = grades_and_goal(self._loaded.tables, bits, False)
        if not grades and self._most_free and (grades := on_the_spot.grades(int(bits))):
            goal = on_the_spot.goal(int(bits))
        return grades, goal

    def _play_on(self, games: np.ndarray, limits: Limits, history: np.ndarray) -> None:
        work = self.workspace(limits.stop)
        if self.depth < _SLOW_DEPTH:  # A deeper search fills a table of that size by itself.
            work = choosing.with_kept_table(work, self.checksum)
        work = work._replace(every_move=limits.allowed != ANY_MOVE)
        solved = self._solved or self._solved_for(games["board"][0], 1 << limits.goal)
        choosing.play_on(work._replace(solved=solved), games, limits, history)

    def _solved_for(self, start: np.uint64, goal: int) -> Tables:
        """A batch of games all start from one board, or else from fresh deals."""
        if not self._most_free:
            return on_the_spot.NO_TABLES
        stored = look_up(self._loaded.tables, start) != 0
        return on_the_spot.tables(int(start), goal, stored, self._most_free)


def _as_ratings(values: np.ndarray) -> np.ndarray:
    """The search's values lie between 0 and 1, where they would be taken for chances."""
    return 1000 * (values - np.nanmax(values, axis=-1, keepdims=True))


@functools.lru_cache(maxsize=1)
def _load(path: Path, changed: int) -> _Loaded:
    """`changed` is the time of the file, so that the cache does not serve an old one."""
    with path.open("rb") as file:
        checksum = _files.read_header(file, "expert", _MAGIC, 2, _FORMAT)

    def unpack() -> list[np.ndarray]:
        return _unpacked(load_knowledge(path)[0])

    return _loaded(kept(checksum, unpack) if path == SHIPPED else unpack(), checksum)


def expert_with(knowledge: Knowledge, depth: int) -> Expert:
    """An expert that has no file, and so a checksum that is only its own."""
    return Expert(_loaded(_unpacked(knowledge), secrets.token_hex(32)), depth)


def _unpacked(knowledge: Knowledge) -> list[np.ndarray]:
    tables, *rest, route = knowledge
    return [*joined(tables), *the_t.waypoints_of(route), *rest]


def _loaded(arrays: Sequence[np.ndarray], checksum: str) -> _Loaded:
    tables, waypoints = Tables(*arrays[:3]), the_t.Waypoints(*arrays[3:6])
    weights, baseline_risk, usual = arrays[6:]
    known = Knowledge([], weights, baseline_risk, usual)
    return _Loaded(Network.load(), tables, waypoints, known, checksum)


def save_knowledge(path: Path, knowledge: Knowledge) -> None:
    tables, weights, baseline_risk, usual, route = knowledge
    arrays = {"weights": weights, "pars": baseline_risk, "usual": usual, **route_arrays(route)}
    for number, table in enumerate(tables):
        arrays |= table_arrays(table, number)
    # NumPy reads any kind of zip, and its own would be a sixth larger.
    with zipfile.ZipFile(body := io.BytesIO(), "w", zipfile.ZIP_LZMA) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array, allow_pickle=False)
    header = _files.header(_MAGIC, _FORMAT, _files.digest(body.getvalue()))
    _files.write(path, header + body.getvalue(), is_expert)


def load_knowledge(path: Path) -> tuple[Knowledge, str]:
    """The knowledge, and its checksum in hexadecimal."""
    with path.open("rb") as file:
        digest = _files.read_header(file, "expert", _MAGIC, 2, _FORMAT)
        body = file.read(_LARGEST_FILE)
    if _files.digest(body) != digest:
        raise ValueError(f"{path} is truncated or damaged: its checksum does not match")
    with np.load(io.BytesIO(body)) as saved:
        count = sum(name.startswith("formation") for name in saved)
        tables = [table_from(saved, number) for number in range(count)]
        if (weights := saved["weights"]).dtype == np.uint8:  # So it is in format 2.
            weights = np.frombuffer(zlib.decompress(weights), np.int8).copy()
        route = route_from(saved) if "gaps_t" in saved else the_t.Route()
        knowledge = Knowledge(tables, weights, saved["pars"], saved["usual"], route)
    # Kernels do not check bounds.
    if [*map(len, knowledge[1:4])] != [chains.WEIGHTS, chains.KINDS, USUAL_SUMS]:
        raise ValueError(f"{path} is damaged: it has the wrong number of weights")
    return knowledge, digest


def table_arrays(table: Table, number: int = 0) -> dict[str, np.ndarray]:
    return {
        f"formation_{number}": np.array(json.dumps(table.formation)),
        f"gaps_{number}": _gaps(table.keys),
        f"grades_{number}": table.grades,
    }


def table_from(arrays: Mapping[str, np.ndarray], number: int = 0) -> Table:
    rows, goal, at, *flags = json.loads(str(arrays[f"formation_{number}"]))
    keys = _keys(arrays[f"gaps_{number}"])
    grades = arrays[f"grades_{number}"].reshape(len(keys), 4)
    return Table(Formation(tuple(rows), goal, at and tuple(at), *flags), keys, grades)


def route_arrays(route: the_t.Route) -> dict[str, np.ndarray]:
    return {"gaps_t": _gaps(route.keys), "grades_t": route.grades, "best_t": route.best}


def route_from(arrays: Mapping[str, np.ndarray]) -> the_t.Route:
    return the_t.Route(_keys(arrays["gaps_t"]), arrays["grades_t"], arrays["best_t"])


def _gaps(keys: np.ndarray) -> np.ndarray:
    return np.diff(keys, prepend=np.uint64(0)).astype("<u8").view(np.uint8).reshape(-1, 8).T.copy()


def _keys(gaps: np.ndarray) -> np.ndarray:
    return gaps.T.copy().view("<u8")[:, 0].cumsum()
