"""What the compiled search asks about its leaves.

An evaluator is a named tuple with the four methods of `Lines`. numba cannot call a tuple's
methods, so a kernel writes `guess(evaluator, ...)`, and is compiled once for each kind of
evaluator with that kind's method inlined. A guess must be the same for a board turned over.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from oddsbook._jit import kernel
from oddsbook.twenty48.engine.bitboard import ONES, Bits, U, cell, row, transpose
from oddsbook.twenty48.network.tuples import fetch, locate, total

SLOTS = 16 * 2 * 4  # the most leaves under one afterstate: cells, tiles, moves


class Lines(NamedTuple):
    """Adds up a table's entries for the four rows and the four columns."""

    table: np.ndarray  # an entry for each of the 65,536 lines

    def seen_as(self, board: Bits) -> Bits:
        """The board to search in place of the real one."""
        return board

    def approves(self, after: Bits) -> bool:
        """Deep in a search, a slide that is not approved is tried only if no other one is."""
        return True

    def prepare(self, after: Bits, slot: int) -> None:
        """Start fetching what `guess` will need. Up to SLOTS boards may be waiting."""

    def guess(self, after: Bits, slot: int) -> int:
        """The points still to come after a slide."""
        lines, turned = 0, transpose(after)
        for index in range(4):
            lines += self.table[row(after, index)] + self.table[row(turned, index)]
        return lines


class Patterns(NamedTuple):
    """Adds up a network's weights."""

    weights: np.ndarray
    step: int  # points a weight
    places: np.ndarray  # for each slot, where its board's weights are

    def seen_as(self, board: Bits) -> Bits:
        return downgrade(board)

    def approves(self, after: Bits) -> bool:
        return True

    def prepare(self, after: Bits, slot: int) -> None:
        locate(after, self.places, slot)
        fetch(self.weights, self.places, slot)

    def guess(self, after: Bits, slot: int) -> int:
        return total(self.weights, self.places, slot) * self.step


Evaluator = Any  # `Lines`, `Patterns`, or another tuple with their methods


def _method(name: str) -> Any:
    def call(evaluator: Evaluator, *arguments: Any) -> Any:
        return getattr(evaluator, name)(*arguments)

    @overload(call, strict=False, jit_options={"forceinline": True, "_nrt": False})
    def _compile(evaluator: Any, *arguments: Any) -> Any:
        return getattr(evaluator.instance_class, name)

    return call


seen_as, approves, prepare, guess = map(_method, ["seen_as", "approves", "prepare", "guess"])


@kernel(forceinline=True, _nrt=False)
def downgrade(board: Bits) -> Bits:
    """From 16384 on, halve every tile above the largest missing one (Guei, Chen and Wu, 2021).

    16384 4096 2048 plays like 8192 4096 2048, which the network knows far better. If no tile of
    128 or more is missing the board stays as it is, or a halved tile would soon meet a false twin.
    """
    if not board & board >> U(1) & board >> U(2) & ONES << U(1):  # no cell reads 111x
        return board
    present = 0
    for index in range(16):
        present |= 1 << cell(board, index)
    missing = 14 if present >> 15 else 13
    while missing and present >> missing & 1:
        missing -= 1
    if missing >= 7:
        for index in range(16):
            board -= U(cell(board, index) > missing) << U(4 * index)
    return board
