"""Picks the best instrument for a position: an exact solver, rollouts or search."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from oddsbook import _checks
from oddsbook.twenty48 import _odds as odds
from oddsbook.twenty48._rules import MAX_CELLS, Rules
from oddsbook.twenty48._simulate import MAX_GAMES, _exponent
from oddsbook.twenty48._solver import solve_formations, solve_from_each
from oddsbook.twenty48._strategies.expectimax import MAX_DEPTH, Expectimax, for_any_shape
from oddsbook.twenty48.board import Board, Cell
from oddsbook.twenty48.engine.bitboard import FOUR_CHANCE
from oddsbook.twenty48.exact.solution import Solution
from oddsbook.twenty48.expert.player import Expert
from oddsbook.twenty48.network.model import Network


class Answer(NamedTuple):
    meaning: str  # what the values are, in a player's words
    moves: pd.DataFrame
    remark: str = ""


@dataclass
class Adviser:
    """The settings of `oddsbook advise 2048`. `None` leaves a choice to the position."""

    goal: int | None = None
    locked: tuple[Cell, ...] = ()
    at: Cell | None = None
    depth: int | None = None
    games: int | None = None
    seed: int = 0
    network: Path | None = None
    four_chance: float = FOUR_CHANCE
    memory_gb: float = 2
    _solved: dict[tuple[int, int], dict[Board, Solution]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if self.goal is None and (self.locked or self.at or self.games is not None):
            raise ValueError("--lock, --at and --games need --goal, the tile to make")
        if self.depth is not None:
            _checks.whole("depth", self.depth, 1, MAX_DEPTH)
        if self.games is not None:
            _checks.whole("games", self.games, 1, MAX_GAMES)

    def solve_together(self, boards: Sequence[Board]) -> None:
        """Ahead of `answer`: one solve for all the boards of a shape that get exact values."""
        families = defaultdict(list)
        for board in filter(self._is_solved, boards):
            families[board.shape].append(board)
        for shape, family in families.items():
            self._solved[shape] = dict(zip(family, self._solutions(family), strict=True))

    def answer(self, board: Board) -> Answer:
        if self._is_solved(board):
            return self._exactly(board)
        if self.four_chance != FOUR_CHANCE:
            _checks.refuse("--four-chance, where nothing is solved,", self.four_chance, "0.1")
        if board.shape != (4, 4):
            return self._on_another_shape(board)
        return self._by_search(board) if self.goal is None else self._by_rollouts(board, self.goal)

    @functools.cached_property
    def _network(self) -> Network:
        return Network.load(self.network)

    @property
    def _wants_network(self) -> bool:
        return self.network is not None or self.depth is not None

    def _is_solved(self, board: Board) -> bool:
        return bool(self.locked or self.at) or len(board.exponents) <= MAX_CELLS

    def _solutions(self, family: list[Board]) -> list[Solution]:
        if self.goal is not None and (self.locked or self.at):
            options: Any = {"four_chance": self.four_chance, "memory_gb": self.memory_gb}
            return solve_formations(family, self.locked, self.goal, self.at, **options)
        rows, cols = family[0].shape
        rules = Rules(rows=rows, cols=cols, four_chance=self.four_chance)
        return solve_from_each(
            rules, "score" if self.goal is None else self.goal, family, self.memory_gb
        )

    def _exactly(self, board: Board) -> Answer:
        if board.shape not in self._solved:
            self.solve_together([board])
        solved = self._solved[board.shape]
        moves = solved.get(board, next(iter(solved.values()))).advise(board)
        if self.locked or self.at:
            where = " on row {}, column {}".format(*self.at) if self.at else ""
            held = ", moving no locked tile" if self.locked else ""
            return Answer(f"Exact chance of a new {self.goal}{where}{held}", moves)
        value = "Points still to come" if self.goal is None else f"Chance of reaching {self.goal}"
        return Answer(f"{value}, with perfect play", moves)

    def _on_another_shape(self, board: Board) -> Answer:
        shape = "{}x{}".format(*board.shape)
        if self.goal is not None or self.network is not None:
            allowed = f"4x4, or of at most {MAX_CELLS} cells"
            _checks.refuse("the board, with --goal or --network,", shape, allowed)
        player = for_any_shape(board, self.depth)
        meaning = f"A formula's rating at depth {player.depth}, since {shape} is too large to solve"
        return Answer(meaning, player.advise(board))

    def _by_search(self, board: Board) -> Answer:
        player = Expectimax(self._network, self.depth or 3)
        moves = player.advise(board)
        # Loading the expert takes seconds, and its endgames all have three large tiles or more.
        crowded = sum(tile >= 256 for row in board.tiles for tile in row) >= 3
        asked = crowded and not (self._wants_network or moves.empty)
        expert = Expert.load(depth=4) if asked else None
        if expert is None or not expert._is_endgame(board):
            meaning = f"The network's rating at depth {player.depth} (a ranking, not a forecast)"
            return Answer(meaning, moves)
        # The values stay on the network's scale, so that a file of boards has one unit.
        chances = expert.advise(board)
        ratings = chances.value / max(chances.value[0], 1e-9) * max(moves.value[0], 1)
        judged = chances.assign(value=ratings, chance=chances.value)
        if goal := expert._table_goal(board):
            remark = "The chance of a move that shifts a large tile is an estimate."
            meaning = f"Chance of a new {goal}, by perfect play with the large tiles held still"
            return Answer(meaning, judged, remark)
        remark = "A move that shifts a large tile is charged a fixed risk."
        return Answer("The expert's estimate of adding 256 to its large tiles", judged, remark)

    def _by_rollouts(self, board: Board, goal: int) -> Answer:
        _exponent(goal)
        if self._wants_network:
            judge = odds.network_judge(self._network, self.depth or 1, board, goal)
        else:
            judge = odds.expert_judge(board, goal, self.games)
        games = self.games or judge.games
        meaning = f"Chance of a new {goal} if {judge.name} plays on"
        moves, remark = odds.chances(judge.player, board, goal, games, self.seed)
        return Answer(f"{meaning} ({games:,} games a move; 95% interval)", moves, remark)
