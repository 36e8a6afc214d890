"""The expert's way to a 65536: the solves, the waypoints, and the search between them."""

import functools

import numpy as np
import pytest
from tests.twenty48 import exact_twins as twins

from oddsbook import twenty48 as t48
from oddsbook.twenty48._board import pack, unpack
from oddsbook.twenty48._engine import SYMMETRIES, turned, turned_move
from oddsbook.twenty48._expert import player, t_solves, tables, the_t
from oddsbook.twenty48._search import new_table

FIVE = "32k 16k 8k 2 / 4k 2k 8 4 / 8 4 2 _ / 2 _ _ _"
PAIRED = "32k 16k 4 8k / 4k 2k 8 1k / 4 8 2 _ / 2 _ _ _"
LATE = "32k 16k 128 8k / 4k 2k 64 1k / 512 256 32 8 / 2 4 _ 2"


def position(board):
    bits = pack(t48.Board.parse(board))
    return bits | np.uint64(tables.cells_from(bits, 11) * 15)


@pytest.fixture(scope="module")
def late():
    return t_solves.solve_late(np.array([position(LATE)]))


@pytest.fixture(scope="module")
def known():
    return player.load_knowledge(player.SHIPPED)[0]


@pytest.mark.parametrize(
    ("board", "early", "is_late"),
    [
        (FIVE, True, False),
        ("32k 16k 8k 2 / 4k 2k 128 4 / 8 4 2 _ / 2 _ _ _", False, False),  # It has not crossed.
        ("32k 16k 2 8k / 4k 2k 128 4 / 8 4 2 _ / 2 _ _ _", True, False),
        ("32k 16k 2 8k / 4k 2k 8 4 / 8 4 2 _ / 128 _ _ _", False, False),  # The 128 has fallen.
        ("32k 16k 2 8k / 4k 2k 4 128 / 8 4 2 _ / 2 _ _ _", True, True),
        (PAIRED, False, True),
        ("32k 16k 2 8k / 4k 2k 1k 4 / 8 4 2 _ / 2 _ _ _", False, True),  # It has only just merged.
        ("32k 16k 2 8k / 4k 2k 1k 4 / 64 4 2 _ / 2 _ _ _", False, False),
    ],
)
def test_the_solves_keep_to_their_limits(board, early, is_late):
    assert the_t.progress(position(board)) == (early, is_late)


def test_the_shipped_waypoints_have_the_chances_of_a_fresh_solve(late, known):
    afters, chances, _ = the_t.waypoints_of(known.route)
    is_late = the_t.totals(afters) > 2030
    afters, chances = afters[is_late], chances[is_late]
    fresh = late.layers.look_up(afters)
    assert (fresh > 0).sum() > 100
    assert chances[fresh > 0] == pytest.approx(fresh[fresh > 0], abs=0.004)


def slow_chance(found, after, depth):
    """`the_t._chance`, on boards and without a table of what it has seen."""
    tiles = np.asarray(after)
    if (tiles[:2, :2] != 32768).any() or (tiles == 2048).any():
        return float((tiles[:2, :2] == 32768).all())
    bits, total = int(the_t.upright(pack(after))), tiles[tiles < 2048].sum()
    if total % 8 < 4 and (bits in found or not depth):
        return found.get(bits, 0.0)
    if not any(the_t.progress(np.uint64(bits))):
        return 0.0
    large, mean = {*map(tuple, np.argwhere(tiles == 32768).tolist())}, 0.0
    for cell in after.empty_cells:
        for tile, chance in ((2, 0.9), (4, 0.1)):
            board, left = after.spawn(cell, tile), max(depth - tile // 2, 0)
            others = {twins.slid(board, move, large)[0] for move in t48.MOVES} - {board}
            at_once = [slow_chance(found, own, 0) for own in others if (total + tile) % 8 < 4]
            best = max([0, *at_once]) or max(
                [0, *(slow_chance(found, own, left) for own in others)]
            )
            mean += chance * best / len(after.empty_cells)
    return mean


def test_the_search_agrees_with_its_twin_and_never_promises_too_much(late):
    start = np.array([position(LATE)])
    afters, chances = t_solves.waypoints(late.look_up, start, 1e-2)
    waypoints = the_t.waypoints_of(the_t.route_of(afters, chances))
    found = dict(zip(waypoints.afters.tolist(), waypoints.chances.tolist(), strict=True))
    assert [found[own] for own in afters.tolist()] == pytest.approx(chances, abs=0.004)
    others = tables.afterstates(tables.spawned(afters[:6])[0]).ravel()
    others = np.unique(others[late.layers.look_up(others) > 0])
    search = functools.partial(the_t._chance, waypoints, new_table(8))
    searched = np.array([*map(search, others, the_t.totals(others), [3] * len(others))])
    assert (searched[~np.isin(others, afters)] > 0).sum() > 10
    assert searched == pytest.approx([slow_chance(found, unpack(own), 3) for own in others])
    assert (searched <= late.layers.look_up(others) + 0.004).all()


@pytest.mark.parametrize("board", [FIVE, PAIRED])
def test_it_plays_alike_however_the_board_is_turned(board):
    boards = [turned(pack(t48.Board.parse(board)), way) for way in range(SYMMETRIES)]
    moves = t48.Expert.load(depth=2).ratings(np.array(boards, np.uint64)).argmax(axis=1)
    assert [*moves] == [turned_move(moves[0], way) for way in range(SYMMETRIES)]


def test_it_lays_out_the_t_only_if_it_has_the_waypoints(known):
    def paired(expert):
        ends = t48.rollouts(expert, FIVE, 20, horizon=200, last_board=True).last_board
        return np.mean([the_t.progress(np.uint64(the_t.upright(position(end))))[1] for end in ends])

    assert paired(t48.Expert.load(depth=2)) > 0.6
    assert paired(player.expert_with(known._replace(tables=[], route=the_t.Route()), 2)) < 0.1


def test_on_a_common_board_it_comes_close_to_perfect_play_and_folds_the_t_up():
    board = "32k 16k 64 8k / 4k 2k 64 1k / 512 256 8 64 / 4 2 2 2"
    start = np.array([position(board)])
    perfect = np.nanmax(t_solves.solve_late(start).look_up(start))
    made = t48.rollouts(t48.Expert.load(depth=2), board, 300, goal=65536).made
    assert made.mean() == pytest.approx(perfect, abs=0.08)
