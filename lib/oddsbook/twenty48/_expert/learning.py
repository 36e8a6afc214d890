"""Temporal-coherence learning of the risks, one stage at a time.

The risks are small, so waiting for them to come true would teach little. Each step averages over
every spawn, and where a table has the position its exact chance takes the network's place.
"""

from typing import NamedTuple

import numpy as np

from oddsbook._jit import kernel
from oddsbook._streams import below, random_bits, uniform
from oddsbook.twenty48._engine import FOUR_CHANCE, Bits, U, empty_cells, slides
from oddsbook.twenty48._expert import chains, risks
from oddsbook.twenty48._expert.chains import FEATURES, FIRST_SNAKE, LOOSE, locate
from oddsbook.twenty48._expert.risks import Forecast, View, view
from oddsbook.twenty48._expert.tables import (
    SURE,
    Tables,
    best_grade,
    chance_of,
    formation_of,
    grade,
    grades_in,
)
from oddsbook.twenty48._intrinsics import prefetch
from oddsbook.twenty48._network.learning import COHERENCE
from oddsbook.twenty48._search import SLOTS

_LEAF = np.dtype([("after", "u8"), ("spawn", "i4"), ("stage", "i2"), ("kind", "i2")])
_SPAWN = np.dtype([("board", "u8"), ("risk", "f8"), ("exact", "f8"), ("leaf", "i8")])
_STEP = np.dtype([("backup", "f8"), ("risk", "f8"), ("weight", "f8")])
_LONGEST_STAGE = 700  # The free tiles outgrow any stage in fewer moves.
_LAMBDA = 0.8
_LEAST_VARIANCE = 0.0005  # Without it, the safest boards would get the largest corrections.
_LARGEST_WEIGHT = np.float32(127 / risks.STEPS)
_GOOD_START = 0.2  # This share of the starts to a stage has less than the baseline risk.


class Learner(NamedTuple):
    weights: np.ndarray  # They are float32, in log odds.
    coherence: np.ndarray
    baseline_risk: np.ndarray
    tables: Tables
    forecast: Forecast
    leaves: np.ndarray
    spawns: np.ndarray
    places: np.ndarray  # Where the leaves' weights are.
    steps: np.ndarray
    step_places: np.ndarray


class Manner(NamedTuple):
    """How the games of one round are played."""

    tilt: float  # This share of the spawns is drawn in proportion to the risk that they bring.
    slip: float  # On this share of the moves, any one is made that keeps the chain.
    discount: float


def new_learner(tables: Tables, by: Forecast) -> Learner:
    return Learner(
        np.full(chains.WEIGHTS, 0, np.float32),
        np.full(chains.WEIGHTS, 0, COHERENCE),
        np.full(chains.KINDS, 0.002),
        tables,
        by,
        np.zeros(SLOTS, _LEAF),
        np.zeros(32, _SPAWN),
        np.zeros((SLOTS, FEATURES), np.uint32),
        np.zeros(_LONGEST_STAGE, _STEP),
        np.zeros((_LONGEST_STAGE + 1, FEATURES), np.uint32),
    )


def with_own_scratch(learner: Learner) -> Learner:
    """A learner of the same weights, for another thread."""
    network = learner.forecast.network
    forecast = learner.forecast._replace(network=network._replace(places=network.places.copy()))
    return Learner(*learner[:4], forecast, *(np.copy(scratch) for scratch in learner[5:]))


@kernel(forceinline=True, _nrt=False)
def course_of(kind: int) -> int:
    """0 for the block, 1 for the snake, and 2 for a loose board, which has no weights."""
    return (kind >= FIRST_SNAKE) + (kind == LOOSE)


@kernel()
def learn_stages(
    learner: Learner, boards: np.ndarray, course: int, key: Bits, manner: Manner
) -> np.ndarray:
    """Play a stage from each afterstate, and learn. Each is replaced by its game's last one.

    Returns the stage that each game came to in the course, or 0.
    """
    stages = np.zeros(len(boards), np.int64)
    for game in range(len(boards)):
        first = view(boards[game])
        if course_of(first.kind) == course:
            last = _learn_stage(learner, first, random_bits(key, game), manner)
            if course_of(last.kind) == course and last.stage > first.stage:
                boards[game], stages[game] = last.board, last.stage
                if not (manner.tilt or manner.slip):
                    _adjust_baseline(learner, last)
    return stages


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _risk(weights: np.ndarray, places: np.ndarray, slot: int) -> float:
    even = odd = np.float32(0)
    for feature in range(0, FEATURES, 2):
        even += weights[places[U(slot), feature]]
        odd += weights[places[U(slot), feature + 1]]
    return 1 / (1 + np.float64(np.exp(np.float32(-risks.BIAS) - even - odd)))


@kernel(_nrt=False, error_model="numpy")
def _learn_stage(learner: Learner, first: View, key: Bits, manner: Manner) -> View:
    seen, length = first, 0
    while length < _LONGEST_STAGE:
        locate(seen.board, seen.kind, seen.free, learner.weights, learner.step_places[length])
        seen = view(_step(learner, seen, length, random_bits(key, length), manner))
        length += 1
        if seen.stage != first.stage or course_of(seen.kind) != course_of(first.kind):
            break
    _learn_backward(learner, length, manner.discount)
    return seen


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _step(learner: Learner, seen: View, turn: int, bits: Bits, manner: Manner) -> Bits:
    """Note what there is to learn from an afterstate. Returns the next one, or 0."""
    step = learner.steps[turn]
    step.risk = _risk(learner.weights, learner.step_places, turn)
    step.backup, spawns = _back_up(learner, seen)
    drawn, step.weight = _draw(learner.spawns[:spawns], step.backup, manner.tilt, bits)
    spawn = learner.spawns[drawn]
    if spawn.exact >= 0:
        step.weight = 0.0  # What follows cannot improve on an exact value.
    if manner.slip and uniform(random_bits(bits, 0)) < manner.slip:
        slipped = slides(spawn.board)[0][below(random_bits(bits, 1), 4)]
        if slipped != spawn.board and view(slipped).stage == seen.stage:
            step.weight = 0.0
            return slipped
    return learner.leaves[spawn.leaf].after if spawn.leaf >= 0 else U(0)


@kernel(_nrt=False)
def _adjust_baseline(learner: Learner, seen: View) -> None:
    locate(seen.board, seen.kind, seen.free, learner.weights, learner.places[0])
    risk = _risk(learner.weights, learner.places, 0)
    was = learner.baseline_risk[seen.kind]
    learner.baseline_risk[seen.kind] += 0.01 * was * (1 - was) * (_GOOD_START - (risk < was))


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _back_up(learner: Learner, seen: View) -> tuple[float, int]:
    """The mean over spawns of the best move's risk, and how many spawns there are."""
    empty, spawns, count = empty_cells(seen.board), 0, 0
    table, symmetry = formation_of(learner.tables, seen.board, 0)
    while empty:
        two = empty & -empty
        empty ^= two
        for tile in (two, two << U(1)):
            spawn = learner.spawns[spawns]
            spawn.board, spawn.risk, spawn.leaf, spawn.exact = seen.board | tile, 1.0, -1, -1.0
            grades = grades_in(learner.tables, table, symmetry, spawn.board)
            if 0 < best_grade(grades) < SURE:
                spawn.exact = 1 - chance_of(best_grade(grades))
            count = _add_leaves(learner, seen, grades, spawns, count, False)
            spawns += 1
    _take_best(learner, seen, 0, count)
    first = count
    for index in range(spawns):
        spawn = learner.spawns[index]
        if spawn.risk > risks.MARGIN and spawn.exact < 0:  # Only then can it pay to leave a chain.
            count = _add_leaves(learner, seen, 0, index, count, True)
    _take_best(learner, seen, first, count)
    mean = 0.0
    for index in range(spawns):
        mean += _odds(index) * learner.spawns[index].risk
    return mean / (spawns // 2), spawns


@kernel(forceinline=True, _nrt=False)
def _add_leaves(
    learner: Learner, first: View, grades: int, index: int, count: int, leaving: bool
) -> int:
    """Queue the moves that leave the chain, or the others; of a table's position, only its best."""
    board, best = learner.spawns[index].board, best_grade(grades)
    afters, _ = slides(board)
    for move in range(4):
        if afters[move] == board or grade(grades, move) < best:
            continue
        seen, leaf = view(afters[move]), learner.leaves[count]
        if best or (risks.margin(seen.stage, seen.kind, first.stage, first.kind) > 0) == leaving:
            leaf.after, leaf.spawn, leaf.stage, leaf.kind = seen.board, index, seen.stage, seen.kind
            if seen.kind == LOOSE:
                risks.locate_loose(learner.forecast, seen.board, count)
            else:
                locate(seen.board, seen.kind, seen.free, learner.weights, learner.places[count])
            count += 1
    return count


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _take_best(learner: Learner, first: View, start: int, end: int) -> None:
    """Give each spawn the least risk among its leaves."""
    for slot in range(start, end):
        leaf = learner.leaves[slot]
        risk = 0.0  # Another course counts as safe, so that each can be taught alone.
        if leaf.kind == LOOSE:
            risk = risks.loose_risk(learner.forecast, leaf.after, slot)
        elif course_of(leaf.kind) == course_of(first.kind):
            risk = _risk(learner.weights, learner.places, slot)
        risk = risks.seen_from(
            risk, leaf.stage, leaf.kind, first.stage, first.kind, learner.baseline_risk
        )
        spawn = learner.spawns[leaf.spawn]
        if risk < spawn.risk or spawn.leaf < 0:
            spawn.risk, spawn.leaf = (risk if spawn.exact < 0 else spawn.exact), slot


@kernel(forceinline=True, _nrt=False)
def _odds(spawn: int) -> float:
    return FOUR_CHANCE if spawn & 1 else 1 - FOUR_CHANCE


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _draw(spawns: np.ndarray, backup: float, tilt: float, bits: Bits) -> tuple[int, float]:
    """A spawn, and how much less likely the real game is to make it."""
    left, index, boost = uniform(bits) * (len(spawns) // 2), 0, 1.0
    for index in range(len(spawns)):
        boost = 1 - tilt + tilt * (spawns[index].risk + 1e-12) / (backup + 1e-12)
        left -= boost * _odds(index)
        if left < 0:
            break
    return index, 1 / boost


@kernel(_nrt=False, error_model="numpy")
def _learn_backward(learner: Learner, length: int, discount: float) -> None:
    surprise, fresh = 0.0, np.float32(1e-3)  # `fresh` makes 0/0 a rate of 1.
    for turn in range(length - 1, -1, -1):
        step, sooner = learner.steps[turn], max(turn - 2, 0)
        for feature in range(FEATURES):
            prefetch(learner.coherence, learner.step_places[sooner, feature])
        risk = _risk(learner.weights, learner.step_places, turn)
        target = discount * (step.backup + _LAMBDA * step.weight * surprise)
        target = min(max(target, 0.2 * step.backup), 1.0)
        newton = (target - risk) / (risk * (1 - risk) + _LEAST_VARIANCE)
        error, share = np.float32(min(max(newton, -3.0), 3.0)), np.float32(1 / FEATURES)
        for feature in range(FEATURES):
            place = learner.step_places[turn, feature]
            sums = learner.coherence[place]
            rate = (abs(sums.signed) + fresh) / (sums.absolute + fresh)
            weight = learner.weights[place] + error * rate * share
            learner.weights[place] = min(max(weight, -_LARGEST_WEIGHT), _LARGEST_WEIGHT)
            sums.signed += error
            sums.absolute += abs(error)
        surprise = target - step.risk
