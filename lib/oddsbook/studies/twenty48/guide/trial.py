"""Runs the checks, stores a row for each position, and sums the rows up."""

import functools
import math
from collections.abc import Iterable
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from oddsbook.studies.experiments import Experiment
from oddsbook.studies.twenty48.games import network
from oddsbook.studies.twenty48.guide import verdicts
from oddsbook.studies.twenty48.guide.claims import CHECKS, CLAIMS
from oddsbook.studies.twenty48.guide.positions import Position, Setting, opening
from oddsbook.studies.twenty48.guide.verdicts import DEEP, NO_PLAYER, Check
from oddsbook.twenty48 import Expert

SEED = 0


def position(check: Check, number: int, setting: Setting) -> Position:
    """Each number has a stream of its own, so any position can be replayed alone.

    Checks with one family get the same positions, so a side that they share has one value.
    """
    random = Random(f"{SEED} {number}")
    board = check.family[number] if isinstance(check.family, list) else check.family(random)
    games = math.ceil(check.games * setting.share)
    return Position(board, random.getrandbits(63), setting, games)


def measure(check: Check, numbers: Iterable[int], setting: Setting) -> pd.DataFrame:
    """The rows of these positions: the board, the games a side, and each side's figure."""
    positions = {number: position(check, number, setting) for number in numbers}
    advised, other = (
        np.array(list(side.measure(list(positions.values()))), float).round(6) if side else 0.0
        for side in (check.advised, check.other)
    )
    starts = [{"board": str(one.board), "games": one.games} for one in positions.values()]
    return pd.DataFrame(starts, list(positions)).assign(advised=advised, other=other)


def check_results() -> pd.DataFrame:
    """A row for each check: both sides' means, the `effect` as an estimate, and the outcome.

    These are at the check's first setting. `others` has the effect at each of the rest, by name.
    """
    groups, results = POSITIONS.rows().groupby(["check", "player", "depth"]), {}
    for name, check in CHECKS.items():
        settings = _settings(check)
        rows = [groups.get_group((name, one.player, one.depth)) for one in settings]
        effect, *others = (verdicts.estimate(check, own) for own in rows)
        names = [f"{one.player}, depth {one.depth}" for one in settings[1:]]
        results[name] = {
            "question": check.question,
            "judge": check.advised.judge,
            "method": check.advised.method,
            "compares": check.other is not None,
            "floor": check.floor,
            **check.bar._asdict(),
            **rows[0][["advised", "other"]].mean(),
            "effect": effect,
            "games": rows[0]["games"].sum(),
            "others": dict(zip(names, others, strict=True)),
            "outcome": verdicts.outcome(check, effect, *others),
        }
    return pd.DataFrame.from_dict(results, orient="index").rename_axis("check")


def claim_results(checks: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim. Its numbers are those of the check that keeps it from holding."""
    results = []
    for number, claim in CLAIMS.items():
        own = checks.loc[list(claim.checks)]
        found = {"claim": number, "statement": claim.statement, "method": claim.untestable}
        found["verdict"] = verdicts.verdict(own["outcome"])
        if len(own):
            rank = own["outcome"].map(["open", "refuted", "passed"].index)
            name = (2 * rank + (own["judge"] != "expert")).idxmin()  # of equals, the weaker judge's
            check = own.loc[name]
            effect = check["effect"]
            figures = {"effect": effect.value, "low": effect.low, "high": effect.high}
            found |= {column: round(value, 5) for column, value in figures.items()}
            found |= {"check": name, "method": f"{check['question']}: {check['method']}"}
            found |= {"samples": effect.samples, "judge": check["judge"]}
        results.append(found)
    columns = ["claim", "statement", "check", "method", "effect", "low", "high", "samples"]
    return pd.DataFrame(results, columns=[*columns, "verdict", "judge"])


def _settings(check: Check) -> tuple[Setting, ...]:
    return check.settings if check.advised.judge == "expert" else (NO_PLAYER,)


def _count(check: Check, setting: Setting) -> int:
    return len(check.family) if isinstance(check.family, list) else setting.boards or check.boards


def _job(check: str, player: str, depth: int) -> tuple[Check, Setting]:
    settings = {(one.player, one.depth): one for one in _settings(CHECKS[check])}
    return CHECKS[check], settings[player, depth]


@functools.cache
def _checksums() -> tuple[str, str]:
    return Expert.load().checksum, network().checksum


def _work(**job: Any) -> pd.DataFrame:
    check, setting = _job(**job)
    return measure(check, range(_count(check, setting)), setting)


def _definition(**job: Any) -> object:
    """What decides a check's rows. Its words and its bar do not, nor does any other check."""
    check, setting = _job(**job)
    sides = [side and side.measure for side in (check.advised, check.other)]
    played = setting != NO_PLAYER and (check.games, setting, _checksums())
    return measure, check.family, _count(check, setting), sides, played


def _telling_row_again(stored: pd.DataFrame, **job: Any) -> pd.DataFrame | None:
    """Where the sides differ most, so that neither a swap nor a side gone flat can pass."""
    check, setting = _job(**job)
    if setting.depth == DEEP.depth and check.family == opening:
        return None  # a whole game takes many seconds
    return measure(check, [(stored["advised"] - stored["other"]).abs().idxmax()], setting)


_JOBS = [
    {"check": name, "player": setting.player, "depth": setting.depth}
    for name, check in CHECKS.items()
    for setting in _settings(check)
]
POSITIONS = Experiment(
    "2048/guide_positions",
    jobs=sorted(_JOBS, key=lambda job: (job["depth"], job["player"])),  # so caches serve in turn
    work=_work,
    definition=_definition,
    sample=_telling_row_again,
    tolerance=2e-6,
)
# A summary for readers with a spreadsheet, which is stale whenever it would come out otherwise.
VERDICTS = Experiment(
    "2048/guide_claims",
    jobs=[{}],
    work=lambda: claim_results(check_results()),
    definition=lambda: claim_results(check_results()).to_numpy(),
)
