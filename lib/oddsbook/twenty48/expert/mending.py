"""The shipped network, with a liking for the chains that the chain network can play."""

from typing import NamedTuple

from oddsbook.twenty48._strategies.evaluators import Patterns, guess, prepare
from oddsbook.twenty48.engine.bitboard import Bits
from oddsbook.twenty48.expert import chains

_BONUS = 1.2


class Mending(NamedTuple):
    """An evaluator for boards whose large tiles are out of place."""

    network: Patterns

    def seen_as(self, board: Bits) -> Bits:
        return board

    def approves(self, after: Bits) -> bool:
        return True

    def prepare(self, after: Bits, slot: int) -> None:
        prepare(self.network, after, slot)

    def guess(self, after: Bits, slot: int) -> int:
        points = guess(self.network, after, slot)
        return int(points * _BONUS) if chains.corner(after) >= 0 else points
