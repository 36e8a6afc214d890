"""A review in a few figures, and in words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from oddsbook.twenty48._review.chances import MARGIN, STRETCH, total
from oddsbook.twenty48._review.opinions import NEXT_TILE, NOT_JUDGED, PERFECT, POINTS

_LISTED = 10
_HEALTHY = 0.95  # of the game's median value


@dataclass(frozen=True, repr=False, eq=False)
class ReviewSummary:
    """`mistakes` has the review's rows for them, worst first. Print the summary to read it.

    `fit`, the goodness of fit, is the product of the shares that the moves kept. `loss` and `luck`
    are the totals of those columns from turn `since` to turn `until`. That is the whole game if the
    judge is exact, and otherwise its decline from good health to its lowest point.
    """

    mistakes: pd.DataFrame
    fit: float
    loss: float
    luck: float
    since: int
    until: int
    _sentences: tuple[str, ...]

    def __repr__(self) -> str:
        measure = self.mistakes.attrs["measure"]
        worst = self.mistakes[:_LISTED].itertuples()
        lines = [f"  turn {row.turn:,}: {verdict(measure, row)}" for row in worst]
        heading = [f"The worst, by the {quantity(measure)}:"] if lines else []
        return "\n".join([*self._sentences, *heading, *lines])


def review_summary(moves: pd.DataFrame) -> ReviewSummary:
    """The worst mistakes, the goodness of fit and the luck in a table from `review`.

    >>> from oddsbook.twenty48 import review
    >>> summary = review_summary(review(["16 8 / 4 4", "16 8 / 8 2"], goal=32))
    >>> len(summary.mistakes), summary.fit, summary.loss, summary.luck
    (1, 0.0, 1.0, 0.0)
    """
    whole = isinstance(moves, pd.DataFrame) and moves.attrs.get("turns") == len(moves)
    if not (whole and moves["turn"].is_monotonic_increasing):
        raise ValueError("moves must be the table that review returns, whole and in order")
    mistakes = moves[moves["grade"] != ""].sort_values("loss", ascending=False, kind="stable")
    span, fit = _deciding_span(moves), float(moves["share"].prod())
    blunders = int((mistakes["grade"] == "blunder").sum())
    counts = f"{_counted(blunders, 'blunder')} and {_counted(len(mistakes) - blunders, 'mistake')}"
    sentences = (
        _outcome(moves),
        f"The {quantity(moves.attrs['measure'])} is judged by {_judges(moves)}.",
        f"The game has {counts}, and a goodness of fit of {fit:.1%}.",
        _balance(span, len(moves)),
    )
    loss, luck = (float(span[column].sum()) for column in ("loss", "luck"))
    since, until = span["turn"].iloc[[0, -1]].tolist()
    return ReviewSummary(mistakes, fit, loss, luck, since, until, sentences)


def quantity(measure: str) -> str:
    return "expected score" if measure == POINTS else measure


def verdict(measure: str, row: Any) -> str:
    best, played = (worth(measure, row, getattr(row, move)) for move in (row.best, row.played))
    return f"{row.played} was a {row.grade}, with {played} against {best} for {row.best}"


def worth(measure: str, row: Any, value: float) -> str:
    return f"{row.score + value:,.0f}" if measure == POINTS else f"{value:.1%}"


def _deciding_span(moves: pd.DataFrame) -> pd.DataFrame:
    """Over a whole game, an estimate's own wobbles would swamp the totals."""
    if (moves["judge"] == PERFECT).all():
        return moves
    left = (moves["value"] - moves["loss"] + moves["luck"]).to_numpy()
    is_lost = not moves.attrs["last_board"].moves and moves["judge"].iloc[-1] != NOT_JUDGED
    span = moves if is_lost else moves[: left.argmin() + 1]
    if moves.attrs["measure"] == NEXT_TILE:  # the value steps at each new stretch, by no luck
        totals = span["board"].map(total)
        span = span[totals >= (totals.iloc[-1] - MARGIN) // STRETCH * STRETCH]
    healthy = np.flatnonzero(span["value"] >= _HEALTHY * moves["value"].median())
    return span[healthy.max(initial=0) :]


def _outcome(moves: pd.DataFrame) -> str:
    last, score = moves.attrs["last_board"], moves.attrs["score"]
    ending = "stops unfinished" if last.moves else "ends"
    return (
        f"This {last.shape[0]}x{last.shape[1]} game {ending} after {_counted(len(moves), 'move')},"
        f" with {score:,} points and a top tile of {last.top_tile}."
    )


def _judges(moves: pd.DataFrame) -> str:
    counts = moves["judge"][moves["judge"] != NOT_JUDGED].value_counts()
    if len(counts) == 1:
        return str(counts.index[0])
    return " and ".join(f"{judge} ({_counted(count, 'move')})" for judge, count in counts.items())


def _balance(span: pd.DataFrame, turns: int) -> str:
    first, measure = next(span.itertuples()), span.attrs["measure"]
    loss, luck = span["loss"].sum(), span["luck"].sum()
    if measure == POINTS:
        lost, got = f"{loss:,.0f} points", f"{abs(luck):,.0f}"
    else:
        lost, got = f"{100 * loss:,.1f} percentage points", f"{100 * abs(luck):,.1f}"
    when = f"From {worth(measure, first, first.value)} at turn {first.turn:,}"
    if (last := span["turn"].iloc[-1]) < turns:
        when += f" to the game's lowest point, after turn {last:,}"
    return (
        f"{when}, the moves lost {lost},"
        f" and the luck of the new tiles {'gave' if luck >= 0 else 'took'} {got}."
    )


def _counted(count: int, thing: str) -> str:
    return f"{format(count, ',') if count else 'no'} {thing}{'s' * int(count != 1)}"
