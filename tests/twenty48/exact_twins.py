"""The exact solvers again, as plain recursion over `Board`."""

import functools
from unittest import mock

from oddsbook.twenty48._board import MOVES, Board
from oddsbook.twenty48._exact import layers

LAYER_KINDS = {"lists": 0, "mixed": 32, "bitmaps": 10**9}


def layers_as(kind):
    """Make the fast solver hold its layers in one way, whichever it would choose."""
    return mock.patch.object(layers, "_NUMBERS_A_POSITION", LAYER_KINDS[kind])


def spawns(board, four_chance):
    cells = board.empty_cells
    odds = {2: 1 - four_chance, 4: four_chance}
    return [(board.spawn(c, t), odds[t] / len(cells)) for c in cells for t in odds if odds[t]]


def openings(rules):
    empty = Board([[0] * rules.cols] * rules.rows)
    return [
        (board, first * second)
        for half, first in spawns(empty, rules.four_chance)
        for board, second in spawns(half, rules.four_chance)
    ]


def is_cornered(board):
    return board.top_tile in [board.tiles[row][col] for row in (0, -1) for col in (0, -1)]


def game(four_chance, goal, banned=(), corner=False, unless_forced=False):
    """Two functions of a board: its value, and the value of each move."""

    @functools.cache
    def value(board):
        if goal != "score" and board.top_tile >= goal:
            return 1
        return max(move_values(board).values(), default=0)

    def move_values(board, value=value):
        moves = [move for move in board.moves if move not in banned]
        cornering = [move for move in moves if is_cornered(board.slide(move))]
        if corner and (cornering or is_cornered(board)):
            moves = cornering
        return {
            move: board.points(move) * (goal == "score")
            + sum(odds * value(new) for new, odds in spawns(board.slide(move), four_chance))
            for move in moves or board.moves * unless_forced
        }

    return value, move_values


def destinations(board, move, sliding):
    """Each cell filled after the move, with the one or two cells that its tile came from."""
    rows, cols = board.shape
    lines = [[(row, col) for col in range(cols)] for row in range(rows)]
    lines = list(zip(*lines, strict=True)) if move in ("up", "down") else lines
    for line in lines:
        line = line[::-1] if move in ("right", "down") else line
        filled = [(row, col) for row, col in line if board.tiles[row][col]]
        for cell in line:
            pair = [board.tiles[row][col] for row, col in filled[:2] if (row, col) not in sliding]
            count = 2 if len(pair) == 2 and pair[0] == pair[1] else 1
            if filled:
                yield cell, filled[:count]
            filled = filled[count:]


def slid(board, move, sliding):
    """The board after the move, and the cells that the sliding tiles have come to."""
    tiles, cells = [[0] * len(row) for row in board.tiles], set()
    for (row, col), sources in destinations(board, move, sliding):
        tiles[row][col] = sum(board.tiles[r][c] for r, c in sources)
        cells |= {(row, col)} if sources[0] in sliding else set()
    return Board(tiles), frozenset(cells)


def formation(
    locked,
    goal,
    at,
    four_chance,
    banned=(),
    unless_forced=False,
    layouts=None,
    slip=0,
    slip_to="allowed",
    keeps=lambda after, sliding: True,
):
    """A function of a board and of its sliding tiles' cells: the value of choosing each move."""

    def is_legal(board, move, sliding):
        keeps_locks = all(
            sources == [cell] or not set(sources) & set(locked)
            for cell, sources in destinations(board, move, sliding)
        )
        after, cells = slid(board, move, sliding)
        return keeps_locks and after != board and (not layouts or cells in map(set, layouts))

    def worth(board, move, sliding):
        after, cells = slid(board, move, sliding)
        made = [
            (row, col)
            for (row, col), sources in destinations(board, move, sliding)
            if len(sources) == 2 and after.tiles[row][col] == goal
        ]
        if made:
            return at is None or at in made
        return mean(after, cells) if keeps(after, cells) else 0

    @functools.cache
    def mean(after, sliding):
        return sum(
            odds * max(move_values(new, sliding).values(), default=0)
            for new, odds in spawns(after, four_chance)
        )

    @functools.cache
    def move_values(board, sliding=frozenset()):
        legal = [move for move in MOVES if is_legal(board, move, sliding)]
        moves = [move for move in legal if move not in banned] or legal * unless_forced
        made = {move: float(worth(board, move, sliding)) for move in moves}
        swipes = [move for move in MOVES if slid(board, move, sliding)[0] != board]
        return {move: with_slips(move, made, swipes) for move in made}

    def with_slips(chosen, made, swipes):
        others = [move for move in (swipes if slip_to == "legal" else made) if move != chosen]
        instead = [made.get(move, 0) for move in others] or [made[chosen]]
        if slip_to == "second":
            instead = [max(instead)]
        return (1 - slip) * made[chosen] + slip * sum(instead) / len(instead)

    return move_values
