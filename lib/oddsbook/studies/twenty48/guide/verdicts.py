"""How numbers become verdicts.

A claim makes one or more *checks*. A check names an effect, and a *bar*: the range in which the
effect must lie if the guide's words are right. The check passes if the effect's whole interval is
inside the bar, is refuted if it is wholly outside, and is otherwise open. Where the expert is the
judge, the interval is that of its first setting, and the check is open too if the estimate at any
other setting falls on the other side of the bar. It is never refuted without the deepest setting.

    every check passes              holds
    some pass, the rest refuted     holds in part
    every check is refuted          fails
    any check is open               inconclusive
    there is no check               not testable
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from oddsbook import estimates
from oddsbook.estimates import Estimate
from oddsbook.studies.twenty48.guide.positions import Family, Position, Setting
from oddsbook.twenty48 import Board

LEVEL = 0.99  # of each interval

NO_PLAYER = Setting("none", 0, 0)  # for an exact solve or a count
MAIN = Setting("expert", 2, 1)
QUICK = Setting("expert", 1, 1)
DEEP = Setting("expert", 3, 0.2)
PLAIN = Setting("network", 2, 1)  # a control, lest a verdict echo the expert's liking for a chain


class Bar(NamedTuple):
    least: float = -math.inf
    most: float = math.inf
    unit: str = "chance"  # or a noun


BETTER = Bar(least=0.001)  # the guide gives no size, so any gain that is not rounding will do
MUCH_BETTER = Bar(least=0.05)
NO_WORSE = Bar(least=-0.01)
ALIKE = Bar(-0.05, 0.05)
OFTEN = Bar(least=0.25)
ONE_IN_FIVE = Bar(0.15, 0.25)
ANY = Bar()  # for a figure that is shown, and decides nothing


class Side(NamedTuple):
    """Gives a number for each position."""

    judge: str  # "exact", "count" or "expert"
    method: str
    measure: Callable[[Sequence[Position]], Iterable[float]]
    first: str | None = None  # the move that it opens with, if that is always the same


@dataclass(frozen=True)
class Check:
    """The effect is the mean of `advised` less `other`, or of `advised` alone.

    `family` draws so many `boards`; a list of boards is instead a complete census. The expert
    plays so many `games` from each, at each of the `settings`. A `floor` is an effect that the
    experiment understates.
    """

    question: str
    bar: Bar
    family: Family | list[Board]
    advised: Side
    other: Side | None = None
    boards: int = 200
    games: int = 15
    floor: bool = False
    settings: tuple[Setting, ...] = (MAIN, QUICK, PLAIN)


class Claim:
    """`statement` is the guide's claim in our words. One with no checks says why it has none."""

    def __init__(self, number: int, statement: str, *checks: Check, untestable: str = "") -> None:
        self.number, self.statement, self.untestable = number, statement, untestable
        self.checks = {f"{number}{chr(ord('a') + at)}": check for at, check in enumerate(checks)}


def better_and_by_much(check: Check) -> tuple[Check, Check]:
    """For the guide's "far better": so that the right advice, overstated, holds in part."""
    return check, replace(check, question="The same, by a wide margin", bar=MUCH_BETTER)


def estimate(check: Check, rows: pd.DataFrame) -> Estimate:
    """The effect. A position is one sample, however often it is played."""
    gain = estimates.mean((rows["advised"] - rows["other"]).dropna(), level=LEVEL)
    if isinstance(check.family, list):
        return replace(gain, low=gain.value, high=gain.value)
    if check.advised.judge != "expert":
        return gain
    # Games that all end alike have no spread, and yet do not rule out a rare other ending.
    unseen = 1 - (1 - LEVEL) ** (1 / rows["games"].sum())
    low, high = min(gain.low, gain.value - unseen), max(gain.high, gain.value + unseen)
    return replace(gain, low=max(low, -1 if check.other else 0), high=min(high, 1))


def outcome(check: Check, effect: Estimate, *others: Estimate) -> str:
    """From the effect at each of the check's settings, or the one effect of another judge."""
    found = _against(check, effect.low, effect.high)
    if check.advised.judge != "expert":
        return found
    agreed = {_against(check, other.value, other.value) for other in others} == {found}
    tried_deeper = any(setting.depth == DEEP.depth for setting in check.settings)
    return found if agreed and (tried_deeper or found == "passed") else "open"


def _against(check: Check, low: float, high: float) -> str:
    least, most, _ = check.bar
    high = math.inf if check.floor else high
    if least <= low and high <= most:
        return "passed"
    return "refuted" if high < least or low > most else "open"


def verdict(outcomes: Iterable[str]) -> str:
    seen = set(outcomes)
    if not seen:
        return "not testable"
    if "open" in seen:
        return "inconclusive"
    return "holds" if seen == {"passed"} else "fails" if seen == {"refuted"} else "holds in part"
