"""The boards that the expert learns from, and how often it is given each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oddsbook.twenty48._board import pack_tiles
from oddsbook.twenty48._expectimax import Expectimax
from oddsbook.twenty48._guide import Guide
from oddsbook.twenty48._network.model import Network
from oddsbook.twenty48._simulate import replay_tiles
from oddsbook.twenty48._strategies import Heuristic

STARTS = 1000  # So many starting boards of each sort are kept for each lesson.
_GAMES_OF_OTHERS = 200

_SNAKE, _BLOCK = (0, 1, 2, 3, 7, 6), (0, 1, 2, 4, 5, 6)  # A chain's cells, from its largest tile.
_LAST_STAGE = 252  # A 1024 more makes 65536.


class Lesson(NamedTuple):
    """A stage, begun with its large tiles on these cells, the largest first."""

    stage: int
    cells: tuple[int, ...]
    share: float
    tiles: tuple[int, ...] = ()  # Their exponents, if they have not merged.

    @property
    def powers(self) -> list[int]:
        """The exponent on each cell."""
        tiles = [power for power in range(15, 7, -1) if self.stage >> power - 8 & 1]
        on = dict(zip(self.cells, self.tiles or tiles, strict=False))
        return [on.get(cell, 0) for cell in range(16)]


def _block_lessons() -> list[Lesson]:
    """The last block's stages serve the others too. Full blocks are mostly the tables' work."""
    shares = dict(enumerate([8, 5, 3, 3, 3, 3, 3, 2, 4, 3, 3, 2, 4, 2, 3], 112))
    lessons = [Lesson(stage, _BLOCK, share) for stage, share in shares.items()]
    twin = Lesson(127, _BLOCK, 3, tiles=(14, 13, 12, 12))
    return [*lessons, twin, Lesson(250, _BLOCK, 0.5), Lesson(_LAST_STAGE, _BLOCK, 0.7)]


def _snake_lessons() -> list[Lesson]:
    """Once the third tile is 2048 the expert builds a block, but people's snakes go on."""
    lessons = []
    for stage in range(1, 127):
        length = stage.bit_count()
        share = [3, 5, 6, 8, 14][length - 1] if (stage >> 3).bit_count() < 3 else 3 * (length > 3)
        if length == 3 and share and stage % 2 == 0:  # Its 256 must fill a row that can slide.
            share = 11
        lessons += [Lesson(stage, _SNAKE, share)] * (share > 0)
    return lessons


COURSES = {"block": _block_lessons(), "snake": _snake_lessons()}  # As `learning.course_of` counts.


def packed(powers: list[int]) -> int:
    return sum(int(power) << 4 * cell for cell, power in enumerate(powers))


def dealt(
    deal: Callable[..., list[int]], course: list[Lesson], random: np.random.Generator
) -> np.ndarray:
    """A row of starts for each lesson."""
    return np.array(
        [[packed(deal(lesson, random)) for _ in range(STARTS)] for lesson in course], np.uint64
    )


def scattered(lesson: Lesson, random: np.random.Generator) -> list[int]:
    """A few small tiles anywhere, as after a merge. One board in three has middling tiles too."""
    powers, top = lesson.powers, 8 if random.random() < 1 / 3 else 4
    for cell in random.permutation(np.flatnonzero(np.equal(powers, 0)))[: random.integers(4, 9)]:
        powers[cell] = int(random.integers(1, top if random.random() < 0.5 else 4))
    return powers


def chained(lesson: Lesson, random: np.random.Generator) -> list[int]:
    """The middle of a stage: falling tiles, which mostly go on as the large ones do."""
    powers, ahead = lesson.powers, [cell for cell in lesson.cells if not lesson.powers[cell]]
    top = 7 if ahead or 8 in powers else 9 if lesson.stage == _LAST_STAGE else 8
    middle = [power for power in range(top, 3, -1) if random.random() < 0.7]
    small = sorted(random.integers(1, 4, random.integers(3, 7)), reverse=True)
    as_usual = random.random() < 0.75
    from_right = all(powers[:4]) and as_usual
    for count, power in enumerate([*middle, *small][: powers.count(0) - 1]):
        follows = count == 0 and ahead and as_usual
        powers[ahead[0] if follows else random.choice(_edge(powers, from_right, random))] = power
    return powers


def _edge(powers: list[int], from_right: bool, random: np.random.Generator) -> list[int]:
    """The empty cells that lie against the tiles so far, and a few that only hang from them."""
    wall, behind = (3, 1) if from_right else (0, -1)
    return [
        cell
        for cell in range(16)
        if not powers[cell]
        and (cell < 4 or powers[cell - 4])
        and (cell % 4 == wall or powers[cell + behind] or random.random() < 0.3)
    ]


def boards_of_others(seed: int) -> np.ndarray:
    """Boards with an empty cell, from the games of players who lay out their tiles otherwise."""
    players = [
        Expectimax(Network.load(), 1),
        Expectimax(Heuristic(), 1),
        Expectimax(Heuristic(), 2),
    ]
    boards = []
    for player in [*players, Guide()]:
        games = [replay_tiles(player, game, seed) for game in range(_GAMES_OF_OTHERS)]
        tiles = np.concatenate([game[:: len(game) // 200 + 1] for game in games])
        boards.append(pack_tiles(tiles[(tiles == 0).any(axis=(1, 2))]))
    return np.concatenate(boards)
