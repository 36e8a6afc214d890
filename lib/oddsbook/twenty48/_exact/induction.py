"""Backward induction over the positions that can be reached.

A forward pass lists the states and the afterstates of each layer. A backward pass values them:

    value of a state        = the most, over its moves, of reward + value of the afterstate
    value of an afterstate  = the mean, over its spawns, of the value of the state

Only the afterstates and their values are kept, since a state's value follows from theirs.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from oddsbook._jit import kernel
from oddsbook._progress import progress
from oddsbook._threads import StandingPool, thread_count
from oddsbook.twenty48._engine import U, empty_cells
from oddsbook.twenty48._exact.layers import BitmapLayer, Index, Layer, Part, Ranking, add, find
from oddsbook.twenty48._exact.moves import (
    Dynamics,
    allow_for_slips,
    empty_spots,
    slide_all,
    spawn_all,
)
from oddsbook.twenty48._exact.storage import Budget, Forecast, LayerStore
from oddsbook.twenty48._intrinsics import count_bits

_NEW_TILES = (2, 4)
_LAYERS_AT_ONCE = 4
_BATCH = 256  # So many positions and their successors fit the fastest cache.
_MERGED_AT_ONCE = 1 << 18  # One job merges about so many positions of a list.
_THREAD_BYTES = 200_000  # This covers the arrays that a kernel makes for one batch.


class Spawns(NamedTuple):
    chances: tuple[float, float]  # These are for a new 2 and a new 4 after which play goes on.
    winning: float  # This is the chance of a new tile that is itself the goal.


class Pruning(NamedTuple):
    """Afterstates to leave out of a solve. They count as lost, unless they are given a `worth`, so
    each value is one that play can achieve, though it may not be the best."""

    kept: Callable[[np.ndarray], np.ndarray]  # Given afterstates, it returns those to solve.
    late: int  # Under this sum, only those of the first layout are kept, and none has a worth.
    worth: Callable[[np.ndarray], np.ndarray] | None = None  # It must give 0 for the others.


class _Valued(NamedTuple):
    """A layer with each position's value at its place. Place 0, where play has ended, has 0."""

    layer: Layer = Layer()
    values: np.ndarray = np.zeros(1)


class Induction:
    """One solve. `run` fills in `afters`, and the counts of states and afterstates."""

    def __init__(
        self,
        dynamics: Dynamics,
        spawns: Spawns,
        ranking: Ranking,
        budget: Budget,
        forecast: Forecast,
        pruning: Pruning | None = None,
    ) -> None:
        self._dynamics, self._spawns, self._ranking = dynamics, spawns, ranking
        self._budget, self._forecast, self._pruning = budget, forecast, pruning
        self._states = LayerStore(ranking, budget.room / 4)
        self.afters = LayerStore(ranking, budget.room * 3 / 4)
        self.states = self.afterstates = self._stored_bytes = 0
        self._pool, self._threads = StandingPool(), thread_count()

    def run(self, starts: Mapping[int, np.ndarray]) -> None:
        """Value all that can follow `starts`, which are states by their sum."""
        try:
            with self._pool:
                self._forward(starts)
                self._backward()
        except BaseException:
            self.afters.arrays.clear()  # A traceback can keep this object alive for long.
            raise
        finally:
            self._states.arrays.clear()

    def _forward(self, starts: Mapping[int, np.ndarray]) -> None:
        waiting: dict[int, LayerBuilder] = {}
        with progress("Listing", None, "states") as bar:
            while totals := [*waiting, *(total for total in starts if total not in self._states)]:
                total = min(totals)
                builder = waiting.pop(total, None) or self._builder(total, len(starts[total]))
                if total in starts:
                    buffer = builder.buffer(len(starts[total]))
                    builder.collect(buffer, add(buffer, starts[total].copy(), 0))
                states = builder.finish(self._pool)
                afters = self._list_afters(total, states)
                self._store(total, states, afters)
                self._list_spawns(total, afters, waiting)
                bar.update(len(states))

    def _builder(self, total: int, positions: int) -> LayerBuilder:
        """A builder of the kind of layer that suits about so many positions."""
        if self._ranking.suits(total, positions):
            self._budget.require_memory(3 * self._threads * 8 * self._ranking.words(total))
            return BitmapBuilder(self._ranking, total)
        return LayerBuilder(self._budget.require_memory)

    def _list_afters(self, total: int, states: Layer) -> Layer:
        builder = self._builder(total, len(states))

        def slide(part: Part) -> None:
            positions, _ = states.read(part)
            buffer = builder.buffer(4 * len(positions))
            if self._pruning:
                listed = add(buffer, self._pruning.kept(slide_all(self._dynamics, positions)[0]), 0)
            else:
                listed = _add_slides(self._dynamics, positions, buffer)
            builder.collect(buffer, listed)

        self._pool.share(slide, states.parts())
        return builder.finish(self._pool)

    def _list_spawns(self, total: int, afters: Layer, waiting: dict[int, LayerBuilder]) -> None:
        """Add the states that follow `afters` to the two layers above."""
        for tile, chance in zip(_NEW_TILES, self._spawns.chances, strict=True):
            if chance and len(afters) and total + tile not in waiting:
                waiting[total + tile] = self._builder(total + tile, len(afters))
        above = [waiting.get(total + tile) or self._builder(total + tile, 0) for tile in _NEW_TILES]

        def spawn(part: Part) -> None:
            positions, _ = afters.read(part)
            most = int(self._dynamics.free).bit_count() * len(positions)
            buffers = tuple(builder.buffer(most) for builder in above)
            listed = _add_spawns(self._dynamics, positions, self._spawns.chances, buffers)
            for builder, buffer, count in zip(above, buffers, listed, strict=True):
                builder.collect(buffer, count)

        self._pool.share(spawn, afters.parts())

    def _store(self, total: int, states: Layer, afters: Layer) -> None:
        """Keep a layer for the backward pass, unless it is plain that the solve will not fit."""
        self.states += len(states)
        self.afterstates += len(afters)
        self._stored_bytes += (
            8 * len(afters) + afters.index.words.nbytes + states.index.words.nbytes
        )
        widest, to_come = self._forecast.growth(total, len(states))
        self._budget.require_states(self.states + len(states) * to_come)
        in_use = 8 * len(states) * widest + 2 * states.index.words.nbytes
        self._budget.require_memory(_LAYERS_AT_ONCE * in_use + self._threads * _THREAD_BYTES)
        self._budget.require_storage(self._stored_bytes + 8 * len(afters) * to_come)
        self._states.put(total, states.index.words, states.is_bitmap)
        self.afters.put(total, afters.index.words, afters.is_bitmap)

    def _backward(self) -> None:
        valued: dict[int, _Valued] = {}  # This holds the states of the last two layers.
        with progress("Valuing", self.states, "states") as bar:
            for total in reversed([*self.afters]):
                afters = self._value_afters(total, [valued.get(total + t) for t in _NEW_TILES])
                valued = {above: valued[above] for above in valued if above == total + 2}
                valued[total] = self._value_states(total, afters)
                bar.update(len(valued[total].layer))

    def _value_afters(self, total: int, above: list[_Valued | None]) -> _Valued:
        afters, values = _unvalued(self.afters.layer(total))
        layers, state_values = zip(*(states or _Valued() for states in above), strict=True)
        known = self._spawns.chances, tuple(layer.index for layer in layers), state_values

        def value(part: Part) -> None:
            positions, places = afters.read(part)
            values[places] = self._spawns.winning
            _average_spawns(self._dynamics, positions, *known, values[places])

        self._pool.share(value, afters.parts())
        return _Valued(afters, values)

    def _value_states(self, total: int, afters: _Valued) -> _Valued:
        states, values = _unvalued(self._states.layer(total))
        known = afters.layer.index, afters.values

        def value(part: Part) -> None:
            positions, places = states.read(part)
            _choose_moves(self._dynamics, positions, *known, values[places])
            if self._pruning and self._pruning.worth and total >= self._pruning.late:
                given = self._pruning.worth(slide_all(self._dynamics, positions)[0])
                values[places] = np.maximum(values[places], given.reshape(4, -1).max(axis=0))

        # Storing is one more job, so that the other threads do not wait for the disk.
        store = partial(self.afters.put_values, total, afters.values)
        self._pool.share(lambda job: job(), [store, *(partial(value, p) for p in states.parts())])
        return _Valued(states, values)


def _unvalued(layer: Layer) -> _Valued:
    values = np.empty(len(layer) + 1)
    values[0] = 0
    return _Valued(layer, values)


# How the forward pass gathers a layer from several threads.


class LayerBuilder:
    """Builds a list on several threads. Each job fills a piece, and the pieces are merged."""

    def __init__(self, require_memory: Callable[[int], None]) -> None:
        self._pieces: list[np.ndarray] = []
        self._require_memory, self._bytes = require_memory, 0

    def buffer(self, most: int) -> Index:
        """Where a job may `add` up to `most` positions."""
        return Index(np.empty(most + 1, np.uint64))

    def collect(self, buffer: Index, listed: int) -> None:
        """Take what a job has added to its buffer."""
        self._pieces.append(piece := _distinct(buffer.words[:listed]))
        self._bytes += piece.nbytes
        # As much again is needed to merge the pieces, or for another layer that is being built.
        self._require_memory(2 * self._bytes)

    def finish(self, pool: StandingPool) -> Layer:
        if len(self._pieces) < 2:
            return Layer(*self._pieces)
        # All pieces are split at the same bounds, so that each range can be merged on its own.
        sample = np.sort(np.concatenate([piece[::64] for piece in self._pieces]))
        bounds = sample[:: _MERGED_AT_ONCE // 64][1:]
        split = [np.split(piece, piece.searchsorted(bounds)) for piece in self._pieces]
        merged = pool.share(
            lambda alike: _distinct(np.concatenate(alike)), [*zip(*split, strict=True)]
        )
        return Layer(np.concatenate(merged))


class BitmapBuilder(LayerBuilder):
    """Builds a bitmap. Each thread marks a copy of its own, and the copies are joined."""

    def __init__(self, ranking: Ranking, total: int) -> None:
        self._ranking, self._total = ranking, total
        self._numbering = ranking.numbering(total)[0]
        self._words = ranking.words(total)
        self._copies: dict[int, Index] = {}

    def buffer(self, most: int) -> Index:
        if (thread := threading.get_ident()) not in self._copies:
            # Unlike `np.zeros` this writes each page. One that is read first stalls every thread.
            self._copies[thread] = Index(np.full(self._words, 0, np.uint64), self._numbering)
        return self._copies[thread]

    def collect(self, buffer: Index, listed: int) -> None:
        """The marks are in place already."""

    def finish(self, pool: StandingPool) -> Layer:
        copies = [copy.words for copy in self._copies.values()] or [self.buffer(0).words]
        return BitmapLayer(reduce(np.bitwise_or, copies), self._ranking, self._total)


def _distinct(positions: np.ndarray) -> np.ndarray:
    """`np.unique`, at several times its speed."""
    positions.sort()
    is_new = np.ones(len(positions), bool)
    is_new[1:] = positions[1:] != positions[:-1]
    return positions[is_new]


# The kernels of the two passes, each for one part of a layer.


@kernel()
def _add_slides(dynamics: Dynamics, states: np.ndarray, afters: Index) -> int:
    listed = int(np.int64(0))  # With a literal, numba would compile `add` a second time.
    for start in range(0, len(states), _BATCH):
        listed = add(afters, slide_all(dynamics, states[start : start + _BATCH])[0], listed)
    return listed


@kernel()
def _add_spawns(
    dynamics: Dynamics, afters: np.ndarray, chances: tuple[float, ...], states: tuple[Index, ...]
) -> np.ndarray:
    """`chances`, `states` and the result each have one item for a new 2, and one for a new 4."""
    listed = np.zeros(2, np.int64)
    for start in range(0, len(afters), _BATCH):
        boards, spots = empty_spots(dynamics, afters[start : start + _BATCH])
        for new in range(2):
            if chances[new]:
                spawned = spawn_all(dynamics, boards, spots, new + 1)
                listed[new] = add(states[new], spawned, listed[new])
    return listed


@kernel()
def _average_spawns(
    dynamics: Dynamics,
    afters: np.ndarray,
    chances: tuple[float, ...],
    states: tuple[Index, ...],
    state_values: tuple[np.ndarray, ...],
    values: np.ndarray,
) -> None:
    """Add to each afterstate's value the mean over its spawns."""
    for start in range(0, len(afters), _BATCH):
        batch = afters[start : start + _BATCH]
        boards, spots = empty_spots(dynamics, batch)
        for new in range(2):
            if chances[new]:
                places = spawn_all(dynamics, boards, spots, new + 1)
                find(states[new], places)
                sums = _sums(len(batch), boards, state_values[new], places)
                for at in range(len(batch)):
                    mean = sums[at] / count_bits(empty_cells(batch[at]) & dynamics.free)
                    values[start + at] += chances[new] * mean


@kernel()
def _sums(count: int, boards: np.ndarray, values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The values at `places`, summed over each of the `count` runs of equal `boards`."""
    sums, run, last = np.zeros(count), U(0), boards[0]
    for at in range(len(boards)):
        run += U(boards[at] != last)
        sums[run] += values[places[at]]
        last = boards[at]
    return sums


@kernel()
def _choose_moves(
    dynamics: Dynamics,
    states: np.ndarray,
    afters: Index,
    after_values: np.ndarray,
    values: np.ndarray,
) -> None:
    """Give each state the value of its best move, or 0 if it has no move."""
    for start in range(0, len(states), _BATCH):
        places, rewards = slide_all(dynamics, states[start : start + _BATCH])
        find(afters, places)
        count = len(places) // 4
        if dynamics.slip:
            _choose_with_slips(dynamics, rewards, after_values, places, values[start:])
            continue
        for at in range(count):
            best = 0.0
            for move in range(4):
                tried = U(move * count + at)
                best = max(best, rewards[tried] + after_values[places[tried]])
            values[start + at] = best


@kernel()
def _choose_with_slips(
    dynamics: Dynamics,
    rewards: np.ndarray,
    after_values: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
) -> None:
    """The last step of `_choose_moves`, which without slips need not keep the moves' values."""
    move_values, count = np.empty(len(places)), len(places) // 4
    for at in range(len(places)):
        move_values[at] = rewards[at] + after_values[places[at]]
    allow_for_slips(move_values, dynamics.slip, dynamics.slip_to)
    for at in range(count):
        best = 0.0
        for move in range(4):
            best = max(best, move_values[U(move * count + at)])
        values[at] = best
