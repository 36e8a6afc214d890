"""The expert against perfect play with the chain locked, from dealt endgames."""

import numpy as np
import pandas as pd

from oddsbook import twenty48 as t48
from oddsbook.studies.experiments import Experiment

# The cells of each chain from its largest tile to its least, numbered by rows from the top left.
CHAINS = {
    "snake of 8": (0, 1, 2, 3, 7, 6, 5, 4),
    "corner block of 8": (0, 1, 4, 5, 2, 6, 8, 9),
    "snake of 7": (0, 1, 2, 3, 7, 6, 5),
    "corner block of 7": (0, 1, 2, 4, 5, 6, 8),
    "two rows of 7": (0, 1, 2, 3, 4, 5, 6),  # the second falls the same way as the first
    "two rows of 6": (0, 1, 2, 3, 4, 5),
    "L3": (0, 1, 4, 5, 2, 6),
    "442": (0, 1, 2, 3, 7, 6),
    "stairs": (0, 1, 4, 2, 5, 8),
}
# By the chain's length. With its last goal, the chain is the one before a 65536.
GOALS = {8: (32, 64, 128, 256), 7: (64, 128, 256, 512), 6: (64, 128, 256, 512, 1024)}
POSITIONS, FEW_POSITIONS, GAMES, SEED = 12, 4, 100, 13


def dealt(chain: str, goal: int) -> list[t48.Board]:
    """The chain, ending in a `goal` tile, and smaller tiles strewn over about half of the rest."""
    cells, random = CHAINS[chain], np.random.default_rng([SEED, goal, *CHAINS[chain]])
    free, boards = [cell for cell in range(16) if cell not in cells], []
    slow = len(free) == 10 and goal >= 256  # each board can take the expert a minute to solve
    for _ in range(FEW_POSITIONS if slow else POSITIONS):
        tiles = np.zeros(16, int)
        tiles[list(cells)] = goal << np.arange(len(cells))[::-1]
        middle = [
            tile for tile in 1 << np.arange(3, goal.bit_length() - 1) if random.random() < 0.4
        ]
        strewn = [*middle, *random.choice([2, 2, 4], random.integers(3, 6))][: len(free) - 1]
        tiles[random.choice(free, len(strewn), replace=False)] = strewn
        boards.append(t48.Board(tiles.reshape(4, 4).tolist()))
    return boards


def _made(board: t48.Board, goal: int, position: int) -> dict[str, int]:
    """How often each player makes the goal, from the board turned a different way each time."""
    tiles = np.rot90(board.tiles if position % 8 < 4 else np.transpose(board.tiles), position)
    games = t48.rollouts(t48.Expert.load(), tiles.tolist(), GAMES, SEED + position, goal=goal)
    return {"games": GAMES, "made": int(games.made.sum())}


def _rows(chain: str, goal: int) -> list[dict[str, object]]:
    boards, locked = dealt(chain, goal), [divmod(cell, 4) for cell in CHAINS[chain]]
    solved = t48.solve_formations(boards, locked, goal)
    return [
        {"board": str(board), "exact": solution.value, **_made(board, goal, position)}
        for position, (board, solution) in enumerate(zip(boards, solved, strict=True))
    ]


def _again(stored: pd.DataFrame, chain: str, goal: int) -> pd.DataFrame | None:
    return pd.DataFrame([_made(dealt(chain, goal)[0], goal, 0)]) if goal == 128 else None


FAMILIES = Experiment(
    "2048/expert_families",
    [
        {"chain": chain, "goal": goal}
        for chain, cells in CHAINS.items()
        for goal in GOALS[len(cells)]
    ],
    _rows,
    definition=lambda chain, goal: (_rows, t48.Expert.load().checksum),
    sample=_again,
)
