"""How players fare over many games."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from oddsbook import _checks, estimates, style


@style.plot
def scores(results: Mapping[str, pd.DataFrame]) -> Figure:
    """Each player's scores, from `play`: the spread of the games, and the mean with its interval.

    >>> from oddsbook.twenty48 import Corner, Greedy, play
    >>> figure = scores({"greedy": play(Greedy()), "corner": play(Corner())})
    """
    means = {name: games["score"].mean() for name, games in _checked(results).items()}
    best = max(means, key=means.__getitem__)
    title = f"{best[0].upper()}{best[1:]} scores {means[best]:,.0f} points a game"
    figure, axes = style.canvas(title, size=(7.5, 1.6 + 0.33 * len(results)))
    for at, games in enumerate(results.values()):
        score = games["score"]
        low, high = estimates.mean(score).interval
        first = at == 0
        spread = "nine games in ten" if first else None
        axes.plot(score.quantile([0.05, 0.95]), [at, at], color=style.SKY, lw=7, label=spread)
        bar = (high - low) / 2 if len(score) > 1 else None
        mean = "mean, with its 95% interval" if first else None
        axes.errorbar(score.mean(), at, xerr=bar, fmt="o", ms=4, color=style.INK, label=mean)
    axes.set_yticks(range(len(results)), list(results))
    axes.set(xlabel="score", ylim=(len(results) - 0.5, -0.5))
    if means[best] > 10 * min(means.values()) > 0:
        axes.set(xscale="log", xlabel="score (each grid line is ten times the last)")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@style.plot
def tiles_reached(results: Mapping[str, pd.DataFrame]) -> Figure:
    """The share of each player's games, from `play`, that reach each tile.

    >>> from oddsbook.twenty48 import Corner, Greedy, play
    >>> figure = tiles_reached({"greedy": play(Greedy()), "corner": play(Corner())})
    """
    tops = [games["top_tile"].to_numpy() for games in _checked(results).values()]
    highest = int(max(map(max, tops))).bit_length()
    tiles = [1 << power for power in range(max(highest - 9, 1), highest)]
    shares = pd.DataFrame(
        [[np.mean(top >= t) for t in tiles] for top in tops], list(results), tiles
    )
    usual = max(int(np.sort(top)[(len(top) - 1) // 2]) for top in tops)
    who = "The best of them" if len(results) > 1 else "This player"
    title = f"{who} reaches {usual} in most games"
    figure, axes = style.canvas(title, size=(7.5, 1.2 + 0.35 * len(results)))
    look = {"cmap": "Blues", "vmin": 0, "vmax": 1, "cbar": False, "linewidths": 1}
    sns.heatmap(shares, annot=shares.map(_share_label), fmt="", ax=axes, **look)
    axes.set_xlabel("share of games that reach this tile")
    axes.tick_params(axis="y", rotation=0)
    return figure


def _share_label(share: float) -> str:
    """Rounding must not turn "nearly always" into "always"."""
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.{int(share < 0.01)}%}" if share else ""


def _checked(results: Mapping[str, pd.DataFrame]) -> Mapping[str, pd.DataFrame]:
    if not isinstance(results, Mapping) or not results:
        _checks.refuse("results", type(results), "a dict of names and their tables from play")
    return results
