"""The expert beside the shipped network, on boards that are laid out as people lay them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from oddsbook import twenty48 as t48
from oddsbook.studies.experiments import Experiment
from oddsbook.studies.twenty48.games import network

# How many large tiles run along the top, and the cells of the middling ones from the largest down.
LAYOUTS = {
    "a snake": (4, (7, 6, 5, 4, 8)),
    "two rows that fall the same way": (4, (4, 5, 6, 7, 11)),
    "rows of three": (3, (4, 5, 6, 8, 9)),
    "strewn": (4, None),
}
BOARDS, GAMES, MOVES, SEED = 60, 10, 700, 1313


def dealt(layout: str, number: int) -> t48.Board:
    """Large tiles in order, most of the tiles from 128 to 8, and a few small ones."""
    (large, cells), random = LAYOUTS[layout], np.random.default_rng([SEED, number])
    tiles = np.zeros(16, int)
    tiles[:large] = np.sort(random.choice(1 << np.arange(9, 15), large, replace=False))[::-1]
    middling = [tile for tile in (128, 64, 32, 16, 8) if random.random() < 0.75]
    tiles[list(cells or random.permutation(range(4, 12)))[: len(middling)]] = middling
    small = random.choice([2, 2, 4], random.integers(2, 6))
    tiles[np.flatnonzero(tiles == 0)[: len(small)]] = small
    return t48.Board(tiles.reshape(4, 4).tolist())


def _rows(layout: str, boards: int = BOARDS) -> Iterator[dict[str, object]]:
    """For each board, in how many games each player lasts."""
    players = {
        "expert_2": t48.Expert.load(depth=2),
        "network_2": t48.Expectimax(network(), 2),
        "network_3": t48.Expectimax(network(), 3),
    }
    for number in range(boards):
        board = dealt(layout, number)
        yield {"board": str(board), "games": GAMES} | {
            name: int((~t48.rollouts(player, board, GAMES, number, horizon=MOVES).over).sum())
            for name, player in players.items()
        }


LASTING = Experiment(
    "2048/expert_layouts",
    [{"layout": layout} for layout in LAYOUTS],
    _rows,
    definition=lambda layout: (_rows, t48.Expert.load().checksum, network().checksum),
    sample=lambda stored, layout: pd.DataFrame(_rows(layout, 1)),
)
