"""The one value of every board that no table has: its risk.

A board with a chain has the risk of losing in this stage, and in the next in so far as that exceeds
the risk of a good start, which no play can avoid. It is the logistic of a sum of weights, so that
it tells apart risks that are all small. Any other board is *loose*. Its risk comes from how far the
shipped network's forecast falls short of that of a sound board that has got through the stage.
"""

from typing import NamedTuple

import numpy as np

from oddsbook._jit import kernel
from oddsbook.twenty48._engine import ONES, ROWS, Bits, U, cell, row, turned
from oddsbook.twenty48._expert import chains
from oddsbook.twenty48._expert.chains import BROKEN, FEATURES, FIRST_SNAKE, LONG_SNAKE, LOOSE
from oddsbook.twenty48._intrinsics import count_bits
from oddsbook.twenty48._network import tuples
from oddsbook.twenty48._network.model import Network
from oddsbook.twenty48._search import PUT_OFF, Patterns, downgrade

STEPS = 32  # So many steps of a weight make one unit of log odds.
BIAS = -3.0  # The log odds of a board on which nothing has been learned.
CERTAIN = 10**9  # The value of having no risk, beside which the points of a merge are nothing.
# Leaving a chain must be better by this margin. That saves time, since such a move then needs no
# value while another is safer than the margin.
MARGIN = 0.005
# This is the margin for a block that turns into a long snake, which learning would count as safe.
_STRAYING = 0.25
USUAL_STEP = 64  # There is one usual score for each such step in the sum of the tiles.
_STEPS_AHEAD = 5  # A stage ends within so many.
# The network sees the last endgames with their tiles halved, and so as far easier than they are.
_LAST_ENDGAMES = 0.25
# It expects to lose just short of 32768, where even a ruined board would meet its usual forecast.
_LEAST_TO_COME = 100_000
_SOFTNESS = 0.04
_REACH = 128 * FEATURES  # No sum of 8-bit weights is further from zero.
_RISKS = (1 / (1 + np.exp(-BIAS - np.arange(-_REACH, _REACH) / STEPS))).round(9)
_TILES = (1 << ROWS.astype(np.int64)) & ~1
# For every row: the points that its tiles took to make, in the high half; and their sum.
_ROW_SCORES = ((ROWS - 1) * _TILES << 32).sum(axis=1) + _TILES.sum(axis=1)


class View(NamedTuple):
    board: Bits  # It is turned as its patterns expect.
    free: Bits  # The tiles that are not in its chain.
    stage: int
    kind: int


@kernel(forceinline=True, _nrt=False)
def view(board: Bits) -> View:
    for symmetry in range(4):  # `canonical` sees to the transposed ones.
        seen = turned(board, symmetry)
        if cell(seen, 0) >= max(cell(seen, 1), cell(seen, 4), 8):
            seen = chains.canonical(seen)
            stage, kind, free = chains.chain(seen)
            if stage != BROKEN:
                return View(seen, free, stage, kind)
    return View(board, board, BROKEN, LOOSE)


class Forecast(NamedTuple):
    """What values a loose board."""

    network: Patterns
    through: np.ndarray  # By the sum of the tiles, the final score promised beyond the stage.


def new_forecast(network: Network, usual: np.ndarray) -> Forecast:
    padded = np.pad(usual, (0, _STEPS_AHEAD - 1), "edge")
    ahead = np.max([padded[step : step + len(usual)] for step in range(_STEPS_AHEAD)], axis=0)
    return Forecast(network.evaluator(), ahead)


@kernel(forceinline=True, _nrt=False)
def locate_loose(by: Forecast, board: Bits, slot: int) -> None:
    tuples.locate(downgrade(board), by.network.places, slot)
    tuples.fetch(by.network.weights, by.network.places, slot)


@kernel(forceinline=True, _nrt=False)
def in_last_endgames(board: Bits) -> bool:
    """Whether six tiles are over 256."""
    return count_bits(board >> U(3) & (board | board >> U(1) | board >> U(2)) & ONES) >= 6


@kernel(forceinline=True, _nrt=False)
def trust_in_network(board: Bits) -> float:
    return _LAST_ENDGAMES if in_last_endgames(board) else 1.0


@kernel(forceinline=True, _nrt=False)
def sound_points(by: Forecast, board: Bits) -> float:
    """The points to come, if this board were sound. It must be downgraded already."""
    both = 0
    for index in range(4):
        both += _ROW_SCORES[row(board, index)]
    step = min(U(both & 0xFFFF_FFFF) // U(USUAL_STEP), U(len(by.through) - 1))
    return max(by.through[step] - (both >> 32), _LEAST_TO_COME)


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def risk_of(share: float) -> float:
    """One less the share, with both ends rounded off so that a larger share is always safer."""
    lose = 1 - share + np.sqrt((1 - share) ** 2 + _SOFTNESS**2)
    return lose / (lose + share + np.sqrt(share**2 + _SOFTNESS**2))


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def loose_risk(by: Forecast, board: Bits, slot: int) -> float:
    """What leaving a chain costs. Play nearly always makes up a small shortfall, and seldom a large
    one, so the odds are squared. Otherwise harmless shifts would crowd out the real dangers."""
    points = tuples.total(by.network.weights, by.network.places, slot) * by.network.step
    short = risk_of(points / sound_points(by, downgrade(board)) * trust_in_network(board))
    return short**2 / (short**2 + (1 - short) ** 2)


@kernel()
def lasting(weights: np.ndarray, afters: np.ndarray) -> np.ndarray:
    """One less the risk of each afterstate, or NaN if it is loose."""
    chances, places = np.full(len(afters), np.nan), np.empty(FEATURES, np.uint32)
    for at in range(len(afters)):
        board, free, _, kind = view(afters[at])
        if kind != LOOSE:
            chains.locate(board, kind, free, weights, places)
            total = _REACH
            for place in places:
                total += weights[place]
            chances[at] = 1 - _RISKS[total]
    return chances


@kernel(forceinline=True, _nrt=False)
def margin(stage: int, kind: int, begun: int, first_kind: int) -> float:
    """What a later board must make up for, if it lacks the chain that one of stage `begun` had."""
    if first_kind < FIRST_SNAKE and LONG_SNAKE <= kind < LOOSE and not kind & 2:
        return _STRAYING
    return MARGIN if stage < begun else 0.0


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def seen_from(
    risk: float, stage: int, kind: int, begun: int, first_kind: int, baseline: np.ndarray
) -> float:
    """A later board's risk, as it counts for one of stage `begun`."""
    if stage < begun:
        risk += (1 - risk) * baseline[first_kind]
    elif stage > begun != BROKEN:
        # The start of a hard endgame hardly matters, and noise there must not put off a merge.
        risk = 0.7 * max(risk - baseline[kind], 0.05 * risk) / (1 + 50 * baseline[kind])
    return risk + (1 - risk) * margin(stage, kind, begun, first_kind)


class Risks(NamedTuple):
    """The search's evaluator. From a chain, a board's value is CERTAIN times one less its risk.

    From a loose board it is the points to come, so that the search counts its merges as the network
    does. The caller then downgrades the board beforehand, and turns the points into a risk.
    """

    weights: np.ndarray  # They are int8, in STEPS.
    baseline_risk: np.ndarray  # For each kind of chain, the risk of a good start to a stage.
    forecast: Forecast
    begun: np.ndarray  # The stage and the kind of the board that the search began at.
    trust: np.ndarray  # Its `trust_in_network`, as an array of one.
    places: np.ndarray
    views: np.ndarray  # For each slot, its board's stage and kind.

    def seen_as(self, board: Bits) -> Bits:
        return board

    def approves(self, after: Bits) -> bool:
        return self.begun[1] == LOOSE or view(after).kind != LOOSE

    def prepare(self, after: Bits, slot: int) -> None:
        board, free, stage, kind = view(after)
        self.views[slot, 0], self.views[slot, 1] = stage, kind
        if kind != LOOSE:
            chains.locate(board, kind, free, self.weights, self.places[U(slot)])
        elif self.begun[1] == LOOSE:
            tuples.locate(after, self.forecast.network.places, slot)
            tuples.fetch(self.forecast.network.weights, self.forecast.network.places, slot)

    def evaluate(self, after: Bits, slot: int) -> int:
        stage, kind, total = self.views[slot, 0], self.views[slot, 1], _REACH
        begun, first_kind, network = self.begun[0], self.begun[1], self.forecast.network
        if kind == LOOSE:
            if first_kind != LOOSE:
                return PUT_OFF
            return tuples.total(network.weights, network.places, slot) * network.step
        for feature in range(FEATURES):
            total += self.weights[self.places[U(slot), feature]]
        if first_kind == LOOSE:
            return int((1 - _RISKS[total]) * sound_points(self.forecast, after) / self.trust[0])
        risk = seen_from(_RISKS[total], stage, kind, begun, first_kind, self.baseline_risk)
        return int(CERTAIN * (1 - risk))

    def may_lose_to_put_off(self, best: int) -> bool:
        """What is put off is a move that leaves the chain."""
        return self.begun[1] != LOOSE and best < CERTAIN * (1 - MARGIN)

    def evaluate_put_off(self, after: Bits) -> int:
        kept = (1 - MARGIN) * (1 - self.baseline_risk[self.begun[1]])
        return int(CERTAIN * kept * (1 - _loose_risk_now(self.forecast, after)))


@kernel(_nrt=False)
def _loose_risk_now(by: Forecast, after: Bits) -> float:
    locate_loose(by, after, 0)
    return loose_risk(by, after, 0)
