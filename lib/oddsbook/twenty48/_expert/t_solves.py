"""The solves behind the T's waypoints, and the choice of those that are kept.

The whole way has too many positions, so there is an early solve and a late one, each within the
limits of `the_t.progress`. Their values can be achieved, but play beyond the limits may beat them.
"""

from collections import defaultdict

import numpy as np

from oddsbook._jit import kernel
from oddsbook.twenty48._board import Cell
from oddsbook.twenty48._engine import FOUR_CHANCE, U
from oddsbook.twenty48._exact.induction import Pruning
from oddsbook.twenty48._exact.solution import ValueTable
from oddsbook.twenty48._expert.solves import Values
from oddsbook.twenty48._expert.tables import afterstates, holding, merged, spawns, twos
from oddsbook.twenty48._expert.the_t import (
    BLOCK,
    FIVE,
    GOAL,
    PAIRED,
    all_upright,
    has_waypoints,
    progress,
    totals,
    upright,
)
from oddsbook.twenty48._solver import solve_codes

_CELLS = [divmod(at, 4) for at in range(16) if divmod(at, 4) not in BLOCK.locked]
_FIRST_PAIR = U(0x7000_F000)  # It is the stray in the far corner, over a 128.
_PRICE = 3e-7  # Play gives up this share of its wins to do without one more afterstate.
# Rare afterstates lead to common ones, so games are followed through far rarer ones than are kept.
_RAREST_FOLLOWED = 6e-8
_ROUNDS = 4
_MEMORY_GB = 4


def solved() -> Values:
    """The moves' chances of the 2048 that sets off the folding, for upright positions."""
    starts = twos(BLOCK)
    late = solve_late(starts[starts & U(0xF000_F000) == 0] | _FIRST_PAIR)

    def in_late(afters: np.ndarray) -> np.ndarray:
        places, positions = _late_among(afters)
        return np.bincount(places, np.nan_to_num(late.layers.look_up(positions)), len(afters))

    early = _solve(twos(FIVE) | FIVE.mask, 512, _CELLS, Pruning(_only_early, 0, in_late))

    def move_values(positions: np.ndarray) -> np.ndarray:
        values, soon = late.look_up(positions), totals(positions) <= PAIRED
        values[soon] = np.fmax(values[soon], early.look_up(positions[soon]))
        return values

    return move_values


def solve_late(starts: np.ndarray) -> ValueTable:
    """The stray keeps to the far column, but the move that makes the 2048 may pull it in."""
    strays = [cell for cell in _CELLS if cell[1] > 1]
    return _solve(starts, 1 << GOAL, strays, Pruning(_only_late, 0))


def _solve(starts: np.ndarray, goal: int, strays: list[Cell], pruning: Pruning) -> ValueTable:
    layouts = [sorted([*BLOCK.locked, stray]) for stray in strays]
    return solve_codes([*map(BLOCK.board, starts)], goal, None, layouts, pruning, _MEMORY_GB)


def waypoints(
    move_values: Values, starts: np.ndarray, rarest: float
) -> tuple[np.ndarray, np.ndarray]:
    """The afterstates that the share `rarest` of the wins from `starts` pass, and their chances.

    A share is of the wins that are still followed, since a search finds its way back in the others.
    """
    waiting: dict[int, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
    for start, total in zip(starts[:, None], totals(starts), strict=True):
        waiting[total].append((start, np.ones(1)))
    found, wins = [], np.nan_to_num(move_values(all_upright(starts))).max(axis=1).clip(0).sum()
    while waiting:
        total = min(waiting)
        positions, games = map(np.concatenate, zip(*waiting.pop(total), strict=True))
        positions, games = merged(all_upright(positions), games)
        values = np.nan_to_num(move_values(positions)).clip(0)
        coming = games @ values.max(axis=1)
        afters, games, chances = _played(positions, games, values, _PRICE * wins)
        won = holding(afters, GOAL)
        shares = games * chances / wins * ~won
        followed = shares > _RAREST_FOLLOWED
        wins -= coming - (games * chances)[followed | won].sum()
        if has_waypoints(total):
            found.append((afters[shares > rarest], chances[shares > rarest]))
        if followed.any():
            afters, cells, share = spawns(afters[followed], games[followed])
            waiting[total + 2].append((afters | cells, share * (1 - FOUR_CHANCE)))
            waiting[total + 4].append((afters | cells << U(1), share * FOUR_CHANCE))
    afters, chances = map(np.concatenate, zip(*found, strict=True))
    return afters, chances


def _played(
    positions: np.ndarray, games: np.ndarray, values: np.ndarray, price: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The afterstates on offer, the games that go to each, and its chance.

    Many moves are nearly as good as the best. So the games that go to an afterstate share its
    `price`, which draws them together.
    """
    afters, which = np.unique(all_upright(afterstates(positions).ravel()), return_inverse=True)
    which, own, chances = which.reshape(-1, 4), games[:, None], np.zeros(len(afters))
    np.maximum.at(chances, which, values)
    chosen = (values > 0) & (values >= values.max(axis=1, keepdims=True) - price / own)
    for _ in range(_ROUNDS):
        going = np.bincount(which.ravel(), (own * chosen).ravel(), len(afters))
        net = np.where(values > 0, values - price / np.maximum(going[which], own), -np.inf)
        chosen = (values > 0) & (np.arange(4) == net.argmax(axis=1)[:, None])
    return afters, np.bincount(which.ravel(), (own * chosen).ravel(), len(afters)), chances


@kernel()
def _only_late(afters: np.ndarray) -> np.ndarray:
    count = 0
    for after in afters:
        afters[count] = after
        count += progress(after)[1]
    return afters[:count]


@kernel()
def _only_early(afters: np.ndarray) -> np.ndarray:
    count = 0
    for after in afters:
        afters[count] = after
        count += progress(upright(after))[0]
    return afters[:count]


@kernel()
def _late_among(afters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the late ones are, and those upright."""
    places, positions, count = np.empty(len(afters), np.int64), np.empty_like(afters), 0
    for at in range(len(afters)):
        places[count], positions[count] = at, upright(afters[at])
        count += progress(positions[count])[1]
    return places[:count], positions[:count]
