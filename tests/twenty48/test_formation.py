import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.twenty48 import exact_twins as twins

from oddsbook.twenty48 import MOVES, Board, solve_formation, solve_formations
from oddsbook.twenty48._board import pack, tiles_of
from oddsbook.twenty48._exact import induction, storage
from oddsbook.twenty48._exact.moves import SLIPS_TO
from oddsbook.twenty48._solver import solve_codes, solve_position_code

CELLS = [(row, col) for row in range(4) for col in range(4)]
TWO_ROWS = CELLS[:8]
SNAKE = "32k 8k 2k 512 / 16k 4k 1k 256 / 2 2 2 4 / _ _ 2 2"

# The T has a block in one corner, and a pair that slides along the far column.
T, T_CODE = "2 _ _ 2 / 2 _ _ _ / 1k 4 8k 4k / 2k 8 16k 32k", "0x10011000f2fff3ff"
BLOCK = [(2, 2), (2, 3), (3, 2), (3, 3)]
PAIRS = [[(row, 0), (row + 1, 0)] for row in (2, 1, 0)]


def advised(solution, board, *sliding):
    return dict(solution.advise(board, *sliding).to_numpy())


# github.com/macroxue/2048-ai, analysis/README.md; the last is from an independent solver.
@pytest.mark.parametrize(
    ("goal", "at", "chance"),
    [
        (64, (2, 3), 0.976849),
        (128, (2, 3), 0.782384),
        (256, (2, 3), 0.124619),
        (64, None, 0.993863),
    ],
)
def test_published_values(goal, at, chance):
    best = solve_formation(SNAKE, TWO_ROWS, goal, at)
    assert best.value == pytest.approx(chance, abs=5e-7)
    assert at is None or best.advise(SNAKE)["move"][0] == "right"


# The figure is from an independent solver.
def test_slips_cost_what_another_solver_finds():
    code = Board.parse("0x1001100023ffffff")
    best = solve_formation(code, CELLS[10:], 256, slip=0.01)
    assert best.value == pytest.approx(0.953251, abs=1e-6)


@st.composite
def formations(draw):
    """A few free cells among locked tiles, some of which could merge."""
    shape = draw(st.sampled_from([(4, 4), (4, 4), (3, 3), (2, 4), (4, 3)]))
    cells = [(row, col) for row, col in CELLS if row < shape[0] and col < shape[1]]
    order = draw(st.sampled_from([cells, cells[::-1], sorted(cells, key=sum)]))
    spare = order[: draw(st.integers(3, 6))]
    free = draw(st.lists(st.sampled_from(spare), min_size=3, max_size=4, unique=True))
    large = [5 + (row + 3 * col) % 13 for row, col in cells]
    for at in draw(st.lists(st.integers(0, len(cells) - 1), max_size=2)):
        large[at] = draw(st.sampled_from([1, 2, 3, 4, large[at - 1]]))
    small = st.sampled_from([0, 0, 0, 1, 1, 2, 3, 4, 16])
    exponents = [draw(small) if cell in free else e for cell, e in zip(cells, large, strict=True)]
    return Board.from_exponents(exponents, shape), {
        "locked": [cell for cell in cells if cell not in free],
        "goal": draw(st.sampled_from([8, 16, 8, 4])),
        "at": draw(st.none() | st.sampled_from(free)),
        "four_chance": draw(st.sampled_from([0.1, 0, 0.6, 1])),
        "banned": draw(st.lists(st.sampled_from(MOVES), max_size=1)),
        "unless_forced": draw(st.booleans()),
        "slip": draw(st.sampled_from([0, 0.05])),
        "slip_to": draw(st.sampled_from(SLIPS_TO)),
    }


@settings(max_examples=80)
@given(formations(), st.sampled_from(list(twins.LAYER_KINDS)))
def test_formations_match_the_twin(formation, kind):
    board, problem = formation
    expected = twins.formation(**problem)(board)
    with twins.layers_as(kind):
        best = solve_formation(board, **problem)
    assert advised(best, board) == pytest.approx(expected)
    assert best.value == pytest.approx(max(expected.values(), default=0))


@st.composite
def sliding_formations(draw):
    """A few free cells among sliding tiles, which may equal the others, and perhaps some locks."""
    shape, locks = draw(
        st.sampled_from([((2, 2), 0), ((2, 3), 0), ((3, 2), 1), ((3, 3), 3), ((4, 4), 10)])
    )
    cells = [(row, col) for row, col in CELLS if row < shape[0] and col < shape[1]]
    order = draw(st.sampled_from([cells, cells[::-1], sorted(cells, key=sum)]))
    locked, spare = order[:locks], order[locks:]
    sliding = draw(st.permutations(spare))[draw(st.integers(2, 3)) :]
    exponents = dict(zip(locked, range(5, 15), strict=False))
    for cell in spare:
        exponents[cell] = draw(st.sampled_from([1, 2, 9] if cell in sliding else [0, 0, 1, 1, 2]))
    others = [*itertools.combinations(spare, len(sliding))]
    dropped = draw(st.none() | st.sets(st.sampled_from(others), max_size=len(others) // 2))
    return (
        Board.from_exponents(map(exponents.get, cells), shape),
        frozenset(sliding),
        {
            "locked": locked,
            "goal": draw(st.sampled_from([8, 16, 8, 4])),
            "at": draw(st.none() | st.sampled_from(spare)),
            "layouts": None if dropped is None else [sliding, *(set(others) - dropped)],
            "slip": draw(st.sampled_from([0, 0.05, 0.05, 1])),
            "slip_to": draw(st.sampled_from(SLIPS_TO)),
            "four_chance": draw(st.sampled_from([0.1, 0, 0.6])),
            "banned": draw(st.lists(st.sampled_from(MOVES), max_size=1)),
            "unless_forced": draw(st.booleans()),
        },
    )


@settings(max_examples=80)
@given(sliding_formations(), st.sampled_from(list(twins.LAYER_KINDS)))
def test_sliding_tiles_match_the_twin(formation, kind):
    board, sliding, problem = formation
    move_values = twins.formation(**problem)
    expected = move_values(board, sliding)
    with twins.layers_as(kind):
        best = solve_formation(board, sliding=sliding, **problem)
    assert advised(best, board) == pytest.approx(expected)
    assert best.value == pytest.approx(max(expected.values(), default=0))
    for move in expected:
        after, cells = twins.slid(board, move, sliding)
        later = after.spawn(after.empty_cells[0], 2)
        assert advised(best, later, cells) == pytest.approx(move_values(later, cells))


@pytest.mark.parametrize("kind", twins.LAYER_KINDS)
def test_a_pruned_solve_counts_what_it_leaves_out_as_lost(kind):
    board, slide_from = Board.parse("0xffffffffff11f102"), 12
    home = [(row, col) for row, col in CELLS if board.tiles[row][col] == 32768]
    others = [[*CELLS[:8], *sorted(cells)] for cells in itertools.combinations(CELLS[8:], 3)]
    layouts = [home, *(layout for layout in others if layout != home)]

    def is_kept(tiles):
        free, large = tiles[tiles < 32768].sum(), [*map(tuple, np.argwhere(tiles == 32768))]
        return free <= 20 and (free >= slide_from or large == home)

    def kept(afters):
        return afters[[is_kept(tiles) for tiles in tiles_of(afters)]]

    with twins.layers_as(kind):
        pruning = induction.Pruning(kept, slide_from)
        table = solve_codes([board.tiles], 16, None, layouts, pruning, 1)
    found = table.look_up(np.array([pack(board)]))
    problem = {"locked": [], "goal": 16, "at": None, "four_chance": 0.1, "layouts": layouts}
    whole = twins.formation(**problem)(board, frozenset(home))
    twin = twins.formation(**problem, keeps=lambda after, _: is_kept(np.array(after.tiles)))
    expected = twin(board, frozenset(home))
    assert 0 < max(expected.values()) < max(whole.values())
    assert np.nan_to_num(found[0]).clip(0) == pytest.approx([expected.get(m, 0) for m in MOVES])


def test_each_kind_of_slip_has_its_own_cost():
    board, sliding = Board.parse("2 _ 4 / 64 2 _ / 4 128 256"), frozenset([(1, 0)])
    problem = {"locked": [(2, 1), (2, 2)], "goal": 8, "at": (1, 2), "four_chance": 0.1, "slip": 0.2}
    problem["layouts"] = [[(1, 0)], [(2, 0)]]
    values = set()
    for slip_to in SLIPS_TO:
        best = solve_formation(board, sliding=sliding, slip_to=slip_to, **problem)
        expected = twins.formation(slip_to=slip_to, **problem)(board, sliding)
        assert advised(best, board) == pytest.approx(expected)
        values.add(round(best.value, 3))
    assert len(values) == 3


def test_the_t_is_the_same_however_it_is_asked_for():
    best = solve_formation(T, BLOCK, 16, (1, 1), sliding=PAIRS[0], layouts=PAIRS)
    whole = [BLOCK + pair for pair in PAIRS]
    for other in [
        solve_formation(T, [], 16, (1, 1), sliding=whole[0], layouts=whole),
        solve_formation(T_CODE, BLOCK, 16, (1, 1), layouts=whole),
    ]:
        assert (other.value, other.states) == (best.value, best.states)
    held = solve_formation(T, BLOCK, 16, (1, 1), sliding=PAIRS[0], layouts=PAIRS[:1])
    locked = solve_formation(T, whole[0], 16, (1, 1))
    assert (held.value, held.states) == (locked.value, locked.states)
    assert held.states < best.states


@pytest.mark.parametrize("slip_to", SLIPS_TO)
def test_advice_follows_the_sliding_tiles(slip_to, monkeypatch):
    start = Board.parse("2 _ 2 4 / 2 4 4k 8k / 1k 8 16k 32k / 2k 4 256 512")
    locked = [(row, col) for row in (1, 2, 3) for col in (2, 3)]
    rules = {"layouts": PAIRS, "slip": 0.1, "slip_to": slip_to}
    best = solve_formation(start, locked, 16, sliding=PAIRS[0], **rules)
    later = start.slide("up").spawn((3, 0), 2)
    expected = advised(solve_formation(later, locked, 16, sliding=PAIRS[1], **rules), later)
    monkeypatch.setattr(induction.Induction, "run", None)
    coded = Board([[32768 if tile >= 256 else tile for tile in row] for row in later.tiles])
    assert advised(best, later) == advised(best, coded) == expected
    astray = Board.parse("2 1k 2 4 / 2 2k 4k 8k / 4 8 16k 32k / 2 4 256 512")
    rows = best.packed_move_values(np.array([pack(later), pack(astray)]))
    assert rows[0].tolist() == [expected.get(move, -1) for move in MOVES]
    assert np.isnan(rows[1]).all()
    with pytest.raises(ValueError, match="none of the layouts"):
        best.advise(astray)


def test_advice_asks_where_the_sliding_tiles_are_if_it_cannot_tell():
    best = solve_formation("4 _ / 2 2", [], 8, sliding=[(0, 0)])
    for board, message in [("4 2 / 4 _", "several sets of cells"), ("2 _ / 2 2", "not all on")]:
        with pytest.raises(ValueError, match=message):
            best.advise(board)


def test_three_fs_slide_and_never_merge_but_two_32768s_do():
    board = Board.parse("0x31ff20ffffffffff")
    expected = {"down": 0.9, "right": 0.1, "left": 0, "up": 0}
    assert advised(solve_position_code(board, 16), board) == pytest.approx(expected)
    assert advised(solve_formation(board, [], 16), board) == pytest.approx(expected)
    fs = frozenset((row, col) for row, col in CELLS if board.tiles[row][col] == 32768)
    to_four = twins.formation([], 4, None, 0.1)(board, fs)
    assert advised(solve_position_code(board, 4), board) == pytest.approx(to_four)
    real = Board.parse("32k 32k 8k 4k / 256 512 1k 2k / 128 64 32 16 / 2 4 2 8")
    assert solve_position_code(real, 65536) is None
    assert solve_formation(real, CELLS[4:], 65536).value == 1


def test_the_largest_goal_beside_sliding_tiles_is_not_taken_for_one():
    assert solve_formation("16k 16k / 2 4", [], 32768, sliding=[(1, 0)]).value == 1


@pytest.mark.parametrize("code", ["0x100000001fff2fff", "0x1000000000001fff", "0x1009008017ff6fff"])
def test_a_position_code_that_would_take_long_is_refused_near_its_start(code, monkeypatch):
    listed, store = [], induction.Induction._store
    monkeypatch.setattr(
        induction.Induction, "_store", lambda *all: listed.append(len(all[2])) or store(*all)
    )
    with pytest.raises(storage.TooLargeError):
        solve_position_code(Board.parse(code), 64)
    assert sum(listed) < 15 * 10**6


@pytest.mark.parametrize(
    ("board", "moves"),
    [
        ("_ 4 2 2", set()),  # after "left" a 4 is on the locked cell, but it is another 4
        ("2 4 4 _", set()),  # a merge would change the locked tile
        ("2 4 _ 8", {"left"}),
    ],
)
def test_a_lock_holds_the_tile_itself(board, moves):
    assert set(advised(solve_formation(f"{board} /", [(0, 1)], 16), f"{board} /")) == moves


def test_locked_f_cells_are_large_tiles_that_never_merge():
    block = [(row, col) for row in (2, 3) for col in (1, 2, 3)]
    coded = advised(solve_formation("0x100000001fff2fff", block, 16), "0x100000001fff2fff")
    assert set(coded) == {"down", "right"}
    assert coded == advised(solve_formation("100000001abc2def", block, 16), "100000001abc2def")
    # Any other pair is what it seems, and would merge.
    assert not advised(solve_formation("100000001eee2eee", block, 16), "100000001eee2eee")


@pytest.mark.parametrize("board", ["4 4 / _ _", "4 4 / 2 _", "64k 8 / 4 4"])
def test_on_the_way_to_a_new_4_the_spawned_ones_merge(board):
    expected = twins.formation([], 4, None, 0.6)(Board.parse(board))
    assert advised(solve_formation(board, [], 4, four_chance=0.6), board) == pytest.approx(expected)


def test_huge_free_tiles_slide_and_merge():
    board = Board.parse("64k 64k 128k / 2 4 2")
    expected = twins.formation([], 8, (1, 0), 0.1)(board)
    assert advised(solve_formation(board, [], 8, (1, 0)), board) == pytest.approx(expected)
    assert solve_formation("32k 32k / 2 4", [], 65536).value == 1


def test_a_family_shares_a_table_and_agrees_with_single_solves():
    tops = ["32k 8k 2k 512 / 16k 4k 1k 256", "64k 8k 2k 512 / 256 128 64 32", "2 4 8 16 / 4 8 4 2"]
    family = [f"{top} / {rest} / _ _ 2 2" for top in tops for rest in ["2 2 2 4", "8 4 _ _"]]
    together = solve_formations(family, TWO_ROWS, 16, (2, 0))
    alone = [solve_formation(board, TWO_ROWS, 16, (2, 0)) for board in family]
    assert [best.value for best in together] == [best.value for best in alone]
    assert len({best._table for best in together}) == 2
    for board, best in zip(family, alone, strict=True):
        assert alone[0].advise(board).equals(best.advise(board))


def test_a_hopeless_solve_stops_at_its_limit():
    with pytest.raises(ValueError, match="raise memory_gb"):
        solve_formation(SNAKE, [(0, 0)], 128, memory_gb=0.02)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"locked": [(3, 0)]}, r"\(3, 0\) is empty"),
        ({"locked": [(0, 4)]}, r"to \(3, 3\), not \(0, 4\)"),
        ({"locked": (0, 0)}, "a locked cell must be a"),
        ({"locked": None}, "locked must be a list"),
        ({"at": (0, 0)}, "not locked"),
        ({"sliding": [(0, 0)]}, "both locked and sliding"),
        ({"sliding": [(3, 0)]}, r"\(3, 0\) is empty"),
        ({"sliding": (2, 0)}, "a sliding cell must be a"),
        ({"sliding": [(2, 0)], "goal": 65536}, "the most is 14"),
        ({"sliding": [(2, 0)], "layouts": []}, "one or more"),
        ({"sliding": [(2, 0)], "layouts": [(2, 0)]}, "a layout cell must be a"),
        ({"sliding": [(2, 0)], "layouts": [[(3, 0)]]}, "none of the layouts"),
        ({"sliding": [(2, 0)], "layouts": [[(2, 0)], PAIRS[0]]}, r"have \[1, 2\]"),
        ({"layouts": [[(2, 0)]]}, "0 tiles slide"),
        ({"slip": 5}, "slip must be a number from 0 to 1"),
        ({"slip_to": "worst"}, "slip_to must be .*'second'"),
        ({"goal": 2}, "from 4 to 131072"),
        ({"goal": 131072}, "16 different tiles"),
        ({"board": "2 2 2 2 2 /"}, r"at most \(4, 4\)"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        solve_formation(**{"board": SNAKE, "locked": TWO_ROWS, "goal": 16, **change})
