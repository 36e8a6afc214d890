"""2048's long experiments: whole games, large solves, fitted weights and the guide's trial."""

from oddsbook.studies.twenty48 import (
    blunders,
    calibration,
    exact,
    formations,
    games,
    training,
    weights,
)
from oddsbook.studies.twenty48.expert import families as expert_families
from oddsbook.studies.twenty48.expert import games as expert_games
from oddsbook.studies.twenty48.expert import layouts as expert_layouts
from oddsbook.studies.twenty48.guide import trial

__all__ = [
    "EXPERIMENTS",
    "blunders",
    "calibration",
    "exact",
    "expert_families",
    "expert_games",
    "expert_layouts",
    "formations",
    "games",
    "training",
    "trial",
    "weights",
]

EXPERIMENTS = [
    weights.SEARCHES,
    weights.SHIPPED,
    training.CURVE,
    games.GAMES,
    expert_games.GAMES,
    expert_families.FAMILIES,
    expert_layouts.LASTING,
    exact.BOARDS,
    exact.SPACE,
    exact.PERFECT_GAMES,
    formations.FORMATIONS,
    calibration.FIT,
    calibration.CHECK,
    calibration.ONWARD,
    calibration.SHIPPED,
    blunders.TRIAL,
    trial.POSITIONS,
    trial.VERDICTS,
]
