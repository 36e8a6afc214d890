"""Whole games by the expert, a row a game."""

import pandas as pd

from oddsbook import twenty48 as t48
from oddsbook.studies.experiments import Experiment

SEED = 32768  # used for nothing else, in training or in tuning
COUNTS = {1: 2000, 2: 600, 3: 300}  # by depth
BATCH = 100  # games between saves


def _played(depth: int, numbers: range) -> pd.DataFrame:
    games = t48.play(t48.Expert.load(depth=depth), numbers, SEED, last_board=True)
    return games.astype({"last_board": str}).reset_index(names="game")


def _batch(player: str, depth: int, batch: int) -> pd.DataFrame:
    return _played(depth, range(batch * BATCH, (batch + 1) * BATCH))


def _first_game_again(
    stored: pd.DataFrame, player: str, depth: int, batch: int
) -> pd.DataFrame | None:
    return _played(depth, range(batch * BATCH, batch * BATCH + 1)) if batch < 2 else None


GAMES = Experiment(
    "2048/expert_games",
    jobs=[
        {"player": "expert", "depth": depth, "batch": batch}
        for depth, count in COUNTS.items()
        for batch in range(count // BATCH)
    ],
    work=_batch,
    definition=lambda **_: (_batch, t48.Expert.load().checksum),
    sample=_first_game_again,
)
