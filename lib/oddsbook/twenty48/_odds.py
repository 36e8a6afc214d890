"""Each move's chance of a tile on 4x4, from as many rollouts as a few seconds allow."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from oddsbook import estimates
from oddsbook.estimates import Estimate
from oddsbook.twenty48._simulate import rollouts
from oddsbook.twenty48._strategies.expectimax import Expectimax
from oddsbook.twenty48._strategies.player import Player
from oddsbook.twenty48.board import Board
from oddsbook.twenty48.engine.games import Limits
from oddsbook.twenty48.expert.player import Expert
from oddsbook.twenty48.network.model import Network

# How many moves there is time for. A clock in their place would give other games on every run.
_NETWORK_MOVES, _COST_OF_A_LEVEL = 4_000_000, 20
_EXPERT_MOVES = {3: 4_000, 2: 200_000, 1: 3_000_000}  # by depth
_TABLE_MOVES = 300_000
_STRETCH = 250  # moves, which add a little over 512 and so cover any endgame
_ENOUGH_GAMES, _MOST_GAMES = 100, 2000
_CLOSE = 0.95  # of the best move's chance
_TABLE_STEP = 0.005  # a table's chances are no finer than this


class Judge(NamedTuple):
    player: Player
    name: str
    games: int  # a move


class _Hurried(Expert):
    """Drops to depth 1 after a stretch, by when the first move has had most of its effect.

    Depth 1 from the start would not do, since it loses crowded boards that depth 2 saves.
    """

    def _play_on(self, games: np.ndarray, limits: Limits, history: np.ndarray) -> None:
        super()._play_on(games, limits._replace(horizon=min(limits.horizon, _STRETCH)), history)
        Expert(self._loaded, depth=1)._play_on(games, limits, history)


def network_judge(network: Network, depth: int, board: Board, goal: int) -> Judge:
    games = _NETWORK_MOVES / _COST_OF_A_LEVEL ** (depth - 1) / (4 * max(_length(board, goal), 100))
    return Judge(Expectimax(network, depth), f"the network at depth {depth}", _rounded(games))


def expert_judge(board: Board, goal: int, games: int | None) -> Judge:
    """The deepest expert that has time for enough games, or for so many."""
    length, moves = _length(board, goal), max(len(board.moves), 1)
    budgets = dict(_EXPERT_MOVES)
    if length <= _STRETCH and Expert.load()._table_goal(board):
        budgets[2] = _TABLE_MOVES
    for depth in (3, 2):
        time_for = budgets[depth] / length / moves
        if time_for >= (games or _ENOUGH_GAMES) or (depth == 2 and length <= _STRETCH):
            expert = Expert.load(depth=depth)._without_long_solves()
            return Judge(expert, f"the expert at depth {depth}", _expert_games(time_for))
    a_game = _STRETCH / budgets[2] + (length - _STRETCH) / budgets[1]
    name = f"the expert at depth 2 (1 after {_STRETCH} moves)"
    return Judge(_Hurried.load(depth=2), name, _expert_games(1 / a_game / moves))


def chances(
    player: Player, board: Board, goal: int, games: int, seed: int
) -> tuple[pd.DataFrame, str]:
    """The moves, best first, as in `goal_chances`; and a sentence on the first two."""

    @cache
    def made(move: str) -> pd.Series:
        return rollouts(player, board, games, seed, first=move, goal=goal).made.astype(int)

    tabled = _close_by_table(player, board, goal)
    found = {}
    for move in board.moves:
        played, share = tabled.get(move, (move, 1))
        level = estimates.chance(made(played).sum(), games)
        found[move] = Estimate(level.value * share, level.low * share, level.high * share, games)
    ranked = sorted(found, key=lambda move: -found[move].value)
    rows = [(move, found[move].value, *found[move].interval, games) for move in ranked]
    moves = pd.DataFrame(rows, columns=["move", "value", "low", "high", "samples"])
    if len(ranked) < 2:
        return moves, ""
    best, second = ranked[:2]
    if best in tabled and second in tabled:
        lead = found[best].value - found[second].value
        said, clear = f"{100 * lead:.1f} percentage points, by the tables", lead > _TABLE_STEP
    else:
        paired = estimates.mean(100 * (made(best) - made(second)))
        said, clear = f"{paired:.1f} percentage points, in paired games", paired.low > 0
    doubt = "" if clear else ", so the two cannot be told apart"
    return moves, f"{best.capitalize()} leads {second} by {said}{doubt}."


def _close_by_table(player: Player, board: Board, goal: int) -> dict[str, tuple[str, float]]:
    """For each move that is close to a table's best: that best move, and its share of the chance.

    A table compares its moves without noise, so the best one's games set the level for these.
    After a poor move, much of the chance lies in shifting a large tile and recovering, which only
    its own games can show.
    """
    if not (isinstance(player, Expert) and 0 < player._table_goal(board) <= goal):
        return {}
    exact = player._table_chances(board)
    best = max(exact, key=exact.__getitem__)
    shares = {move: chance / exact[best] for move, chance in exact.items()}
    return {move: (best, share) for move, share in shares.items() if share >= _CLOSE}


def _length(board: Board, goal: int) -> float:
    """Roughly how many moves the goal is away: a move adds 2.2 to the board, on average."""
    short = goal - sum(tile for row in board.tiles for tile in row if tile < goal)
    return max(short / 2.2, 30)


def _expert_games(time_for: float) -> int:
    return min(_rounded(time_for), _MOST_GAMES)


def _rounded(games: float) -> int:
    return max(round(games / 100), 1) * 100
