"""The two questions that can be answered exactly: a whole small game, and a formation."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from oddsbook import _checks
from oddsbook.twenty48._board import MOVES, Board, Cell, checked_cell
from oddsbook.twenty48._exact.induction import Pruning
from oddsbook.twenty48._exact.moves import SLIPS_TO
from oddsbook.twenty48._exact.problem import Cells, Problem, State, checked_cells, is_position_code
from oddsbook.twenty48._exact.solution import Solution, ValueTable, solve_table
from oddsbook.twenty48._rules import Rules

_GOALS = [1 << power for power in range(1, 18)]
_STATES_AT_ONCE = 10_000_000  # One core solves so many in two or three seconds.


def solve(
    rules: Rules,
    goal: int | str = "score",
    *,
    start: Any = None,
    banned: str | Iterable[str] = (),
    corner: bool = False,
    unless_forced: bool = False,
    memory_gb: float = 2,
) -> Solution:
    """Perfect play on a small board, for the chance of a tile or for the mean `"score"`.

    The value averages over all openings. With a `start` board, only what can follow it is solved.

    `banned` moves are never made. With `corner`, the largest tile goes to a corner as soon as a
    move can put it there, and no move may leave the corners without it. The game ends when these
    rules leave no move; with `unless_forced`, any legal move may be made then.

    >>> round(solve(Rules(rows=2, cols=2), goal=32).value, 6)
    0.082887
    """
    options = _checked_options(banned, unless_forced, memory_gb)
    problem = _whole_game(rules, goal, corner=_checks.flag("corner", corner), **options)
    starts = _openings(rules) if start is None else {problem.checked_board(start): 1.0}
    return Solution(solve_table(problem, [State(board) for board in starts]), starts)


def solve_from_each(
    rules: Rules, goal: int | str, boards: list[Board], memory_gb: float
) -> list[Solution]:
    """`solve` with each of the boards as its start, from one table."""
    problem = _whole_game(rules, goal, **_checked_options((), False, memory_gb))
    table = solve_table(problem, [State(problem.checked_board(board)) for board in boards])
    return [Solution(table, {board: 1.0}) for board in boards]


def _whole_game(rules: Rules, goal: int | str, **options: Any) -> Problem:
    if not isinstance(rules, Rules):
        _checks.refuse("rules", rules, "a twenty48.Rules")
    for_score = isinstance(goal, str) and goal == "score"
    return Problem(
        shape=(rules.rows, rules.cols),
        goal=0 if for_score else checked_goal(goal, 2, "'score' or "),
        four_chance=rules.four_chance,
        **options,
    )


def solve_formation(
    board: Any,
    locked: Iterable[Cell],
    goal: int,
    at: Cell | None = None,
    *,
    sliding: Iterable[Cell] = (),
    layouts: Iterable[Iterable[Cell]] | None = None,
    slip: float = 0.0,
    slip_to: str = "allowed",
    four_chance: float = 0.1,
    banned: str | Iterable[str] = (),
    unless_forced: bool = False,
    memory_gb: float = 2,
) -> Solution:
    """The chance of building a new `goal` tile from `board`, of up to 4x4, the player to move.

    Cells are (row, column), from zero. No move may shift a `locked` tile or merge with it. The
    tiles on the `sliding` cells may move, and never merge; with `layouts`, no move may leave them
    anywhere but on one of these sets of cells. All other tiles play as usual. With `at`, making the
    goal only on another cell is a failure. `banned` and `unless_forced` are as in `solve`, and
    never override a lock or the layouts.

    On the share `slip` of moves the player makes another move than the one chosen. The player knows
    this, and chooses accordingly. `slip_to` says which move: any other that is "allowed", each as
    likely; any other that is "legal" in the real game, which loses if it is not allowed here; or
    the "second", which is the best of the other allowed moves.

    Three or more 32768s on 4x4 are the `f`s of a position code: they stand for any large tiles, and
    those that are not locked slide. Two are real tiles, which merge unless both are locked.

    The default limit allows ten free cells to 512, with the help of a temporary file.

    >>> board = "1k 2k 4k 8k / 512 256 128 64 / 2 2 2 4 / _ _ 2 2"
    >>> top_rows = [(row, col) for row in range(2) for col in range(4)]
    >>> round(solve_formation(board, top_rows, goal=64, at=(2, 3)).value, 6)
    0.976849
    """
    return solve_formations(
        [board],
        locked,
        goal,
        at,
        sliding=sliding,
        layouts=layouts,
        slip=slip,
        slip_to=slip_to,
        four_chance=four_chance,
        banned=banned,
        unless_forced=unless_forced,
        memory_gb=memory_gb,
    )[0]


def solve_formations(
    boards: Iterable[Any],
    locked: Iterable[Cell],
    goal: int,
    at: Cell | None = None,
    *,
    sliding: Iterable[Cell] = (),
    layouts: Iterable[Iterable[Cell]] | None = None,
    slip: float = 0.0,
    slip_to: str = "allowed",
    four_chance: float = 0.1,
    banned: str | Iterable[str] = (),
    unless_forced: bool = False,
    memory_gb: float = 2,
) -> list[Solution]:
    """`solve_formation` for each of many boards, at little more than the cost of one.

    They share one table, unless their locked tiles differ in what they could merge with, or they
    differ in how many tiles slide.

    >>> family = ["64 _ / 2 2", "64 2 / 2 4"]
    >>> [solution.value for solution in solve_formations(family, [(0, 0)], goal=4)]
    [1.0, 0.0]
    """
    family = [Board.parse(board) for board in _listed("boards", boards, "a list of boards")]
    if not family:
        return []
    options = _checked_options(banned, unless_forced, memory_gb)
    options["slip_to"] = _checks.one_of("slip_to", slip_to, SLIPS_TO)
    problem = _formation(family[0].shape, locked, goal, at, layouts, slip, four_chance, **options)
    cells = checked_cells("sliding", sliding, problem.shape)
    states = {board: problem.state(problem.checked_board(board), cells) for board in family}
    codes = problem.codes(list(states.values()))
    groups = defaultdict(list)
    for board, state in states.items():
        groups[problem.locked_codes(board, codes), len(state.sliding)].append(board)
    solutions: dict[Board, Solution] = {}
    spent = 0
    for group in groups.values():
        table = solve_table(problem, [states[board] for board in group], spent)
        spent += table.size
        solutions |= {
            board: Solution(table, {board: 1.0}, states[board].sliding) for board in group
        }
    return [solutions[board] for board in family]


def solve_position_code(
    position: Any,
    goal: int,
    *,
    four_chance: float = 0.1,
    memory_gb: float = 2,
    most_states: float = _STATES_AT_ONCE,
) -> Solution | None:
    """The chance of a new `goal` with the `f`s free to slide; None if the board is no such code.

    A person is waiting, so this raises `TooLargeError` as soon as it is plain that the solve would
    pass `most_states`.

    >>> solve_position_code("0x31ff20ffffffffff", 16).value
    0.9
    """
    board = Board.parse(position)
    if not is_position_code(board):
        return None
    options = _checked_options((), False, memory_gb)
    problem = _formation(board.shape, (), goal, None, None, 0.0, four_chance, **options)
    state = problem.state(board)
    table = solve_table(problem, [state], most_states=most_states)
    return Solution(table, {board: 1.0}, state.sliding)


def solve_codes(
    codes: list[Any],
    goal: int,
    at: Cell | None,
    layouts: list[list[Cell]],
    pruning: Pruning | None,
    memory_gb: float,
) -> ValueTable:
    """The values that can follow position codes, if their `f`s keep to the layouts.

    With only one layout they are locked. A move to an afterstate that was left out has NaN.
    """
    options, locked = _checked_options((), False, memory_gb), layouts[0] * (len(layouts) == 1)
    problem = _formation((4, 4), locked, goal, at, None, 0.0, Rules().four_chance, **options)
    if not locked:  # They must stay in their order.
        problem = dataclasses.replace(problem, layouts=tuple(map(tuple, layouts)))
    return solve_table(problem, [problem.state(Board(code)) for code in codes], pruning=pruning)


def _formation(
    shape: tuple[int, int],
    locked: Any,
    goal: Any,
    at: Any,
    layouts: Any,
    slip: Any,
    four_chance: Any,
    **options: Any,
) -> Problem:
    if max(shape) > 4:
        _checks.refuse("the shape of a formation", shape, "at most (4, 4)")
    locked = checked_cells("locked", locked, shape)
    problem = Problem(
        shape=shape,
        goal=checked_goal(goal, 4),
        four_chance=_checks.number("four_chance", four_chance, 0, 1),
        formation=True,
        locked=locked,
        at=None if at is None else checked_cell("at", at, shape),
        layouts=None if layouts is None else _checked_layouts(layouts, locked, shape),
        codes_slide=True,
        slip=_checks.number("slip", slip, 0, 1),
        **options,
    )
    if problem.at in locked:
        _checks.refuse("at", at, "a cell that is not locked")
    return problem


def _checked_layouts(layouts: Any, locked: Cells, shape: tuple[int, int]) -> tuple[Cells, ...]:
    """Players' tables list all the large tiles in each layout, so locked cells are passed over."""
    allowed = "a list of one or more lists of cells"
    given = [
        checked_cells("layout", cells, shape) for cells in _listed("layouts", layouts, allowed)
    ]
    if not given:
        _checks.refuse("layouts", layouts, allowed)
    unlocked = {tuple(cell for cell in cells if cell not in locked) for cells in given}
    if len(sizes := sorted(set(map(len, unlocked)))) > 1:
        raise ValueError(f"each layout needs as many unlocked cells, but these have {sizes}")
    return tuple(sorted(unlocked))


def _openings(rules: Rules) -> dict[Board, float]:
    """Each board that two spawns can make, and its chance."""
    boards = {Board([[0] * rules.cols] * rules.rows): 1.0}
    for _ in range(2):
        before, boards = boards, defaultdict(float)
        for board, chance in before.items():
            for cell in (cells := board.empty_cells):
                for tile, odds in [(2, 1 - rules.four_chance), (4, rules.four_chance)]:
                    if odds:
                        boards[board.spawn(cell, tile)] += chance * odds / len(cells)
    return boards


def checked_goal(goal: Any, least: int, other: str = "") -> int:
    if not (isinstance(goal, Integral) and int(goal) in _GOALS and int(goal) >= least):
        _checks.refuse("goal", goal, f"{other}a power of two from {least} to {_GOALS[-1]}")
    return int(goal)


def _checked_options(banned: Any, unless_forced: Any, memory_gb: Any) -> dict[str, Any]:
    names = [banned] if isinstance(banned, str) else _listed("banned", banned, "a list of moves")
    if _checks.number("memory_gb", memory_gb) <= 0:
        _checks.refuse("memory_gb", memory_gb, "above 0")
    return {
        "banned": frozenset(_checks.one_of("a banned move", name, MOVES) for name in names),
        "unless_forced": _checks.flag("unless_forced", unless_forced),
        "memory_gb": float(memory_gb),
    }


def _listed(name: str, values: Any, allowed: str) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        _checks.refuse(name, values, allowed)
    return list(values)
