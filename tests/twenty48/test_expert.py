"""The expert: its tables, its risks, its play and its file."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.twenty48 import exact_twins as twins
from tests.twenty48.test_the_t import LATE, position

from oddsbook import twenty48 as t48
from oddsbook._threads import new_flag
from oddsbook.cli import main
from oddsbook.twenty48 import _search
from oddsbook.twenty48._board import pack, unpack
from oddsbook.twenty48._engine import tile_sum, turned, turned_move
from oddsbook.twenty48._expert import (
    chains,
    choosing,
    lessons,
    on_the_spot,
    player,
    risks,
    solves,
    t_solves,
    tables,
    the_t,
    training,
)
from oddsbook.twenty48._expert.tables import Formation

# github.com/macroxue/2048-ai, analysis/README.md: up is best, and makes the 128 in 81.2% of games.
CORNER = t48.Board.parse("16k 8k 1k _ / 4k 2k 512 _ / 256 128 4 2 / 2 2 2 2")
SNAKE = t48.Board.parse("1k 2k 4k 8k / 512 256 128 64 / 2 2 2 4 / _ _ 2 2")
BUILDING = t48.Board.parse("16k 8k 4k 2 / 1k 64 8 4 / 4 16 2 _ / 2 _ _ 2")
WINDING = t48.Board.parse("8k 4k 1k 512 / 4 8 32 64 / 4 16 2 8 / 2 _ _ 2")
SHIFTED = t48.Board.parse("2 8k 4k 1k / 4 8 32 64 / 4 16 2 8 / 2 _ _ 2")
STREWN = t48.Board.parse("8k 4k 2k 1k / 32 4 128 8 / 2 64 2 16 / 4 2 _ 8")


@pytest.fixture(scope="module")
def expert():
    return t48.Expert.load()


def images(board):
    return [unpack(turned(pack(board), symmetry)) for symmetry in range(8)]


@given(st.lists(st.integers(0, 5), min_size=16, max_size=16), st.integers(0, 7))
def test_turning_a_board_turns_its_moves(powers, symmetry):
    board = t48.Board.from_exponents(powers)
    for move in board.moves:
        there = t48.MOVES[turned_move(t48.MOVES.index(move), symmetry)]
        assert images(board)[symmetry].slide(there) == images(board.slide(move))[symmetry]


@given(st.lists(st.floats(0, 1) | st.just(-1.0), min_size=4, max_size=4))
def test_grades_keep_the_chances_and_the_best_move(chances):
    [grades] = tables.graded(np.array([chances])).tolist()
    for chance, grade in zip(chances, grades, strict=True):
        assert grade == 0 if chance < 0 else abs(tables.chance_of(grade) - chance) < 0.012
    if 0 < max(grades) < tables.SURE:
        assert grades.index(max(grades)) == np.argmax(chances)
        assert grades.count(max(grades)) == 1


def test_a_pruned_table_answers_as_the_solver_does_from_every_side():
    formation = Formation((4, 4), 64)
    solution = t48.solve_formation(SNAKE, formation.locked, 64)
    start = np.array([pack(SNAKE) & ~formation.mask])
    table = tables.prune(formation, solution.packed_move_values, start, rarest=1e-3, slips=0)
    assert 500 < len(table.keys) < solution.states / 10
    for key in table.keys[::100]:
        board = unpack(pack(SNAKE) & formation.mask | np.uint64(turned(key, 3)))
        for symmetry, image in enumerate(images(board)):
            grades = tables.look_up(tables.joined([table]), pack(image))
            for move, value in solution.advise(board).itertuples(index=False):
                grade = tables.grade(grades, turned_move(t48.MOVES.index(move), symmetry))
                assert tables.chance_of(grade) == pytest.approx(value, abs=0.012)


@given(st.lists(st.integers(0, 15), min_size=16, max_size=16), st.integers(1, 15))
def test_cells_from_an_exponent_are_found_at_once(powers, least):
    expected = lessons.packed([power >= least for power in powers])
    assert tables.cells_from(np.uint64(lessons.packed(powers)), least) == expected


@given(st.lists(st.sampled_from([0, 0, 1, 1, 9, 15, 15]), min_size=16, max_size=16))
def test_a_tables_large_tiles_slide_and_never_merge(powers):
    board = t48.Board.from_exponents(powers)
    large = {divmod(at, 4) for at, power in enumerate(powers) if power == 15}
    [afters] = tables.afterstates(np.array([pack(board)]))
    assert [*map(unpack, afters)] == [twins.slid(board, move, large)[0] for move in t48.MOVES]


def test_the_shipped_tables_agree_with_a_fresh_solve():
    known = player.load_knowledge(player.SHIPPED)[0]
    learned = functools.partial(risks.lasting, known.weights)
    for formation, keys, grades in known.tables:
        if formation.leads_on or formation.rows == (3, 2):
            continue  # Their values rest on other solves, which take minutes.
        mask = np.uint64(turned(formation.mask, 3))
        # A late position, which is quick to solve, and one whose outcome is still in doubt.
        doubts = [tables.SURE - 1] if formation.brief and formation.goal > 256 else range(50, 200)
        doubtful = np.flatnonzero(np.isin(grades.max(axis=1), doubts))[::50]
        at = max(doubtful, key=lambda at: tile_sum(keys[at] ^ mask, 1))
        position = np.uint64(turned(keys[at], 3)) ^ formation.mask
        worth = learned if formation.brief and formation.goal == 256 else None
        [fresh] = solves.solved(formation, [unpack(position).tiles], worth)(np.array([position]))
        assert fresh[grades[at].argmax()] == pytest.approx(np.nanmax(fresh))
        if not formation.brief:
            assert tables.chance_of(int(grades[at].max())) == pytest.approx(fresh.max(), abs=0.004)


def table_from(formation, board, rarest):
    """The formation's table for the games from one late board, which is quick to solve."""
    start = pack(t48.Board.parse(board)) & ~formation.mask
    values = solves.solved(formation, [formation.board(start)])
    return tables.prune(formation, values, np.array([start]), rarest, slips=0)


def test_a_block_that_slides_makes_more_than_a_locked_one_can():
    late = "256 / 2k 1k 512 128 / 2 64 64 8 / _ 2 4 4"
    start, formation = f"16k 8k 4k {late}", Formation((3, 3), 512, brief=True, slides=True)
    known = player.load_knowledge(player.SHIPPED)[0]
    sliding = table_from(formation, start, 1e-6)
    own = player.expert_with(known._replace(tables=[sliding]), depth=2).solving_up_to(0)
    locked = t48.solve_formation(start, formation.locked, 512).value
    assert t48.rollouts(own, start, 2000, goal=32768).made.mean() > locked + 0.02
    # It has no chances to show, and it is not used where the 512 would leave two large tiles.
    assert (own.table_goal(start), own.table_chances(start)) == (0, {})
    stored = own.workspace(new_flag()).stored
    assert all(tables.look_up(stored, pack(image)) for image in images(t48.Board.parse(start)))
    assert not tables.look_up(stored, pack(t48.Board.parse(f"32k 8k 4k {late}")))


def test_tables_of_one_formation_keep_their_own_grades():
    board = t48.Board.parse("16k 8k 4k 2 / 2k 512 256 4 / 128 64 32 8 / _ 2 4 8")
    full = table_from(Formation((3, 3), 256, (2, 2)), board, 1e-3)
    brief = tables.Table(full.formation._replace(brief=True), full.keys, full.grades // 2)
    both = tables.joined([brief, full])
    alone = [tables.look_up(tables.joined([own]), pack(board)) for own in (brief, full)]
    assert 0 < alone[0] != alone[1]
    assert [tables.grades_and_goal(both, pack(board), too)[0] for too in (True, False)] == alone


def test_a_brief_table_keeps_the_best_move_and_all_that_a_search_could_choose_instead():
    board = "16k 8k 4k 2 / 2k 512 256 4 / 128 64 32 8 / _ 2 4 8"
    full = table_from(Formation((3, 3), 256, (2, 2)), board, 1e-4)
    brief, shaky = tables._made_brief(full).grades, full.grades.max(axis=1) < tables.SHAKY
    assert np.array_equal(brief.argmax(axis=1), full.grades.argmax(axis=1))
    assert np.array_equal(brief.max(axis=1) < tables.SHAKY, shaky)
    assert np.array_equal(brief[shaky], full.grades[shaky])
    assert np.count_nonzero(brief) < np.count_nonzero(full.grades)


def test_a_table_that_leads_on_is_used_only_where_a_512_comes_next():
    board = "16k 8k 4k 2 / 2k {} 256 4 / 128 64 32 8 / _ 2 4 8"
    table = table_from(Formation((3, 3), 256, (2, 2)), board.format("1k"), 1e-3)
    leading = tables.joined([table._replace(formation=table.formation._replace(leads_on=True))])
    found = [tables.look_up(leading, pack(t48.Board.parse(board.format(t)))) for t in (1024, 512)]
    assert found[0] > found[1] == 0


def test_a_goal_is_valued_by_the_start_that_it_leaves():
    formation = Formation((3, 3), 256, (2, 2))
    start = pack(t48.Board.parse("2 2 2 2 / 2 2 2 4 / 128 64 32 8 / _ 2 4 8")) | formation.mask
    boards, starts = [unpack(start).tiles], np.array([start])
    plain = solves.solved(formation, boards)(starts)
    halved = solves._for_worth(formation, boards, lambda afters: np.full(len(afters), 0.5))(starts)
    assert halved[plain >= 0] == pytest.approx(plain[plain >= 0] / 2, abs=1e-4)


def test_a_256_is_worth_what_its_merges_leave(expert):
    weights = expert.workspace(new_flag()).search.evaluator.weights
    formation = Formation((3, 3), 256, (2, 2))

    def twin(after, moves):
        if not moves:
            return np.nan_to_num(risks.lasting(weights, np.array([pack(after)]))[0], nan=0.5)
        return sum(
            odds * max(twin(board.slide(m), moves[1:]) for m in board.moves if m in moves[0])
            for board, odds in twins.spawns(after, 0.1)
        )

    rest = "256 4 / 2 8 256 _ / 4 2 4 8"
    two, three = (t48.Board.parse(f"16k 8k 4k 2 / {d} 512 {rest}") for d in ("2k", "1k"))
    expected = twin(two, [["up"], t48.MOVES]) + twin(three, [["up"], ["left"], t48.MOVES])
    worth = solves._worth(formation, functools.partial(risks.lasting, weights))
    assert worth(np.array([pack(two) | formation.mask])) == pytest.approx([expected / 2])


@pytest.mark.parametrize(
    ("top", "stage", "kind"),
    [
        ("256 2 _ _ / 4 _ _ _", 1, 17),
        ("1k 2 _ _ / 512 _ _ _", 6, 20),  # going down the side
        ("8k 4k 1k 512 / 2 _ 4 256", 55, 33),
        ("8k 4k 512 512 / 2 _ 4 8", 51, 30),  # a merge to make, so not yet stage 52
        ("8k 4k 2k 2 / 1k 256 4 _", 61, 9),
        ("8k 4k 2k 1k / 2 _ 4 _", 60, 28),  # someone's snake
        ("16k 8k 4k 256 / 2k 1k 512 _", 126, chains.FULL_BLOCK),
        ("8k 4k 2k 2 / 2 2k 4 _", 63, chains.TWIN),
        ("32k 16k 8k 512 / 4k 2k 1k 256", 252, chains.LAST),
        ("2 8k 4k 2k / _ _ _ _", chains.BROKEN, chains.LOOSE),
        ("8k 1k 4k 2 / _ _ _ _", chains.BROKEN, chains.LOOSE),
        ("8k 4k 2 2 / 2 512 _ _", chains.BROKEN, chains.LOOSE),
    ],
)
def test_a_chain_is_known_from_every_side(top, stage, kind):
    for image in images(t48.Board.parse(f"{top} / _ _ _ _ / _ _ _ 2")):
        assert risks.view(pack(image))[2:] == (stage, kind)


@pytest.mark.parametrize("board", [BUILDING, WINDING, SHIFTED, STREWN])
def test_its_search_matches_a_plain_one(expert, board):
    searching = expert.workspace(new_flag()).search._replace(depth=3)
    known, places = searching.evaluator, np.zeros(chains.FEATURES, np.uint32)
    begun = known.begun[:] = risks.view(pack(board))[2:]

    def is_loose(after):
        return risks.view(pack(after)).kind == chains.LOOSE

    def estimate(after):
        seen, free, stage, kind = risks.view(pack(after))
        if is_loose(after):
            risks.locate_loose(known.forecast, pack(after), 0)
            risk = risks.loose_risk(known.forecast, pack(after), 0)
        else:
            chains.locate(np.uint64(seen), kind, np.uint64(free), known.weights, places)
            risk = 1 / (1 + np.exp(-risks.BIAS - known.weights[places].sum() / risks.STEPS))
        if not is_loose(board):
            later = risks.seen_from(risk, stage, kind, *begun, known.baseline_risk)
            return risks.CERTAIN * (1 - later)
        if is_loose(after):
            return expert.network.value([after.tiles])[0]
        return (1 - risk) * risks.sound_points(known.forecast, pack(after))

    def value(after, depth):
        if depth == 1:
            return estimate(after)
        total = 0
        for cell, (tile, odds) in itertools.product(after.empty_cells, [(2, 0.9), (4, 0.1)]):
            spawned = after.spawn(cell, tile)
            moves, less = spawned.moves, max(depth - tile // 2, 1)
            if depth > 2 and not is_loose(board):
                moves = [move for move in moves if not is_loose(spawned.slide(move))] or moves
            worths = [spawned.points(move) + value(spawned.slide(move), less) for move in moves]
            total += odds * max([0, *worths])
        return total / len(after.empty_cells)

    for move in board.moves:
        found = _search.move_values(searching, pack(board))[t48.MOVES.index(move)]
        assert found == pytest.approx(board.points(move) + value(board.slide(move), 3), rel=1e-4)


def values_in(work, board):
    choosing.value_moves(work, pack(board), 0)
    return work.values.tolist()


@pytest.mark.parametrize("bits", [0, 3, 18])
def test_no_value_depends_on_what_a_shared_table_holds(expert, bits):
    stop, table = new_flag(), _search.new_table(bits)
    work = expert.workspace(stop)
    work = work._replace(search=work.search._replace(table=table))
    # A stage ends in the game from `merging`.
    merging = t48.Board.parse("8k 4k 1k 256 / 4 8 128 128 / 4 16 2 8 / 2 _ _ 2")
    for board in [BUILDING, SHIFTED, *t48.replay(expert, start=merging, horizon=6), STREWN]:
        stop[0] = 1
        values_in(work, board)
        stop[0] = 0
        assert values_in(work, board) == values_in(expert.workspace(new_flag()), board)


@given(st.integers(0, 2**64 - 1), st.integers(0, chains.KINDS - 1))
def test_patterns_are_hashed_as_they_would_be_one_by_one(bits, kind):
    free, places = bits & 0x3333_3333_3333_3333, np.zeros(chains.FEATURES, np.uint32)
    chains.locate(np.uint64(free), kind, np.uint64(free), np.zeros(1, np.int8), places)
    salts = chains._SALTS[kind * 128 + tile_sum(np.uint64(free), 1) // 8].tolist()
    for place, mask, salt in zip(places, chains._MASKS[kind // 4].tolist(), salts, strict=False):
        part = free & mask
        hashed = ((part ^ part >> 31) + salt) * 0x9E37_79B9_7F4A_7C15 % 2**64 >> 40
        assert place == hashed + (kind >= chains.FIRST_SNAKE) * 2**24


@pytest.mark.parametrize("board", [BUILDING, WINDING, SHIFTED])
def test_its_advice_is_the_same_from_every_side(expert, board):
    upright = dict(expert.advise(board).values)
    for symmetry, image in enumerate(images(board)):
        values = dict(expert.advise(image).values)
        for move, value in upright.items():
            there = t48.MOVES[turned_move(t48.MOVES.index(move), symmetry)]
            assert values[there] == pytest.approx(value, abs=0.01)


def test_each_board_is_valued_by_what_knows_it(expert):
    boards = [CORNER, WINDING, SHIFTED]
    assert [bool(expert.table_goal(board)) for board in boards] == [True, False, False]
    assert [risks.view(pack(own)).kind == chains.LOOSE for own in boards[1:]] == [False, True]


@pytest.mark.parametrize(
    "board",
    [
        "32k 16k 8k 8 / 4k 2k 1k 4 / _ _ _ 2 / 2 _ _ 2",
        "32k 16k 8k 8 / 4k 2k 512 4 / _ _ _ 2 / 2 _ _ 2",
        "16k 8k 4k 256 / 2k 1k 512 128 / _ _ _ 2 / 2 _ _ 2",
    ],
)
def test_it_knows_what_shifting_a_full_block_costs_where_the_network_expects_to_lose(expert, board):
    left, right, up, down = values_in(expert.workspace(new_flag()), t48.Board.parse(board))
    assert down < max(left, right, up) / 2


def test_it_plays_for_the_1024_before_a_65536():
    expert, board = t48.Expert.load(depth=2), "32k 16k 8k 2 / 4k 2k 1k 4 / _ _ _ 2 / 2 _ _ 2"
    # Perfect play that shifts nothing makes 11%, and a player who aims at a 512 makes none.
    assert t48.rollouts(expert, board, 200, goal=65536).made.mean() > 0.03


@pytest.mark.parametrize("second_row", ["128 64 32 8", "256 64 32 8", "8 32 64 128"])
def test_it_is_no_worse_than_the_network_however_the_second_row_lies(network, second_row):
    board = f"2 _ _ 2 / 4 8 16 4 / {second_row} / 8k 4k 2k 1k"
    ours, plain = (
        t48.rollouts(one, board, 8000, goal=16384).made.mean()
        for one in (t48.Expert.load(depth=1), t48.Expectimax(network, 1))
    )
    assert ours > plain


def test_it_outlasts_the_network_from_a_fresh_deal(network):
    ours, plain = (
        (t48.play(one, 100).top_tile >= 16384).mean()
        for one in (t48.Expert.load(depth=1), t48.Expectimax(network, 1))
    )
    assert ours > plain + 0.15


def test_a_tile_made_off_the_tables_cell_gets_an_estimate(expert):
    board = t48.Board.parse("_ 2 4 16 / _ 256 256 2 / 2k 1k 512 2 / 32k 8k 4k 2")
    assert expert.table_goal(board) == 512
    assert dict(expert.advise(board).values)["left"] > -500


@pytest.mark.parametrize(("top", "goal"), [("8k 4k 2k 2 / 2k", 16384), ("16k 8k 4k 2 / 4k", 32768)])
def test_it_brings_the_twin_round_to_finish_a_block(top, goal):
    board = f"{top} 4 2 _ / 2 8 _ _ / 4 _ _ _"
    games = t48.rollouts(t48.Expert.load(depth=2), board, 100, goal=goal, horizon=60)
    assert games.made.mean() > 0.95


@pytest.mark.parametrize(
    ("large", "folding"),
    [
        ("2 8k 4k 512 / 16k 1k 512 4 / 4 _ 2k _", True),
        ("2 16k 8k 1k / 32k 2k 1k 4 / 4 _ 4k _", True),
        ("2 8k 4k 256 / 16k 1k 512 256 / 4 _ 2k _", False),
        ("32k 256 4 2 / 2 _ _ _ / _ _ _ _", False),
    ],
)
def test_it_knows_when_the_large_tiles_are_ready_to_fold_up(large, folding):
    assert choosing._folding(pack(t48.Board.parse(f"{large} / 2 _ 8 _"))) == folding


def test_it_sees_what_the_network_is_blind_to(expert, network):
    assert expert.advise(CORNER).move[0] == "up"
    for image in images(CORNER)[::3]:
        assert 0.75 < t48.rollouts(expert, image, 400, goal=128).made.mean() < 0.88
    assert t48.rollouts(expert, CORNER, 100, goal=32768).made.mean() > 0.65
    assert t48.rollouts(t48.Expectimax(network, 2), CORNER, 100, goal=32768).made.mean() < 0.3


def test_an_endgame_that_is_not_stored_is_solved_on_the_spot(expert):
    board = t48.Board.parse("16k 8k 4k 2k / 256 128 512 1k / 2 32 _ 4 / 16 _ 64 8")
    exact = t48.solve_formation(board, Formation((4, 4), 128).locked, 128).advise(board)
    advice = expert.advise(board)
    assert advice.move[0] == exact.move[0]
    assert max(expert.table_chances(board).values()) == pytest.approx(exact.value[0], abs=0.005)
    made = t48.rollouts(expert, board, 400, goal=128).made.mean()
    assert made > exact.value[0] - 0.07


@pytest.mark.parametrize(
    ("board", "goal", "most_free", "solved"),
    [
        ("32k 16k 8k 8 / 4k 2k 1k 4 / _ _ _ 2 / 2 _ _ 2", 65536, 10, []),
        ("32k 16k 8k 4k / 1k 2k 256 4 / _ _ _ 2 / 2 _ _ 2", 1024, 10, [Formation((4, 2), 1024)]),
        ("32k 16k 8k 8 / 4k 2k 1k 4 / _ _ _ 2 / 2 _ _ 512", 65536, 10, [Formation((3, 3), 1024)]),
        ("32k 16k 8k 4k / 512 1k 2k 4 / _ _ _ 2 / 2 _ _ 2", 65536, 9, [Formation((4, 3), 512)]),
        ("32k 16k 8k 8 / 4k 2k 1k 4 / _ _ _ 2 / 2 _ _ 2", 512, 10, []),
        ("32k 16k 8k 8 / 4k 2k 1k 4 / _ _ _ 2 / 2 _ _ 2", 65536, 9, []),
        ("16k 8k 4k 8 / 2k 1k 512 4 / _ _ _ 2 / 2 _ _ 2", 32768, 10, []),
    ],
)
def test_rollouts_solve_for_the_tile_that_folds_up_the_chain(
    monkeypatch, board, goal, most_free, solved
):
    asked = []  # the solves themselves take a minute
    monkeypatch.setattr(on_the_spot, "_pruned", lambda formation, free: asked.append(formation))
    on_the_spot.tables(int(pack(t48.Board.parse(board))), goal, False, most_free)
    assert asked == solved


@pytest.mark.parametrize("start", [BUILDING, CORNER, "2 _ _ _ / _ _ _ _ / _ 4 _ _ / _ _ _ _"])
def test_its_games_follow_its_advice(start):
    expert = t48.Expert.load(depth=1)
    boards = t48.replay(expert, start=start, horizon=80)
    for board, following in itertools.pairwise(boards):
        after = board.slide(expert.advise(board).move[0])
        assert np.count_nonzero(np.subtract(after.tiles, following.tiles)) == 1


def test_it_advises_on_boards_with_tiles_past_32768(expert):
    board = t48.Board.parse("64k 32k 4k 2 / 128 64 8 4 / 4 16 2 _ / 2 _ _ 2")
    advice = expert.advise(board)
    assert set(advice.move) == set(board.moves)
    assert advice.value[0] == 0  # A rating must not look like a chance.
    assert advice.value.between(-1000, 0).all()


@pytest.mark.parametrize("depth", [0, 6, 2.5, "3"])
def test_a_depth_out_of_range_is_refused(depth):
    with pytest.raises(ValueError, match="depth must be"):
        t48.Expert.load(depth=depth)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:30], "truncated"),
        (lambda data: data[:-1], "truncated or damaged"),
        (lambda data: data[:20] + b"\4" + data[21:], "format 4"),
        (lambda data: b"a thesis", "not an oddsbook expert"),
    ],
)
def test_a_spoiled_file_is_refused_by_name(tmp_path, spoil, cause):
    (path := tmp_path / "spoiled.expert").write_bytes(spoil(player.SHIPPED.read_bytes()))
    with pytest.raises(ValueError, match=f"spoiled.expert.*{cause}"):
        t48.Expert.load(path)


def test_making_resumes_to_the_same_file_and_spares_other_files(tmp_path, monkeypatch):
    small = {Formation((4, 4), goal, brief=goal == 8): 1e-3 for goal in (8, 16, 32)}
    monkeypatch.setattr(training, "TEACHERS", {})
    monkeypatch.setattr(training, "TABLES", small)
    monkeypatch.setattr(training, "_USUAL_GAMES", 1)
    monkeypatch.setattr(training, "_usual_scores", functools.cache(training._usual_scores))
    monkeypatch.setattr(training, "_GAMES_TO_THE_T", 1)
    # The T's solves take a quarter of an hour, so here they start late.
    late = np.array([position(LATE)])
    found = t_solves.waypoints(t_solves.solve_late(late).look_up, late, 1e-3)
    monkeypatch.setattr(t_solves, "solved", lambda: None)
    monkeypatch.setattr(t_solves, "waypoints", lambda *arguments: found)
    monkeypatch.setattr(lessons, "STARTS", 5)
    monkeypatch.setattr(lessons, "_GAMES_OF_OTHERS", 1)
    training.train_into(tmp_path / "whole", rounds=4)
    for rounds in (2, 4):
        assert not main(["train", "--expert", f"--rounds={rounds}", f"--out={tmp_path}/resumed"])
    whole, resumed = (player.load_knowledge(tmp_path / name)[0] for name in ("whole", "resumed"))
    assert whole.weights.any()
    assert np.array_equal(whole.weights, resumed.weights)
    assert all(map(np.array_equal, resumed.route, the_t.route_of(*found)))
    assert [table.formation for table in resumed.tables] == list(small)
    for name in ("whole", "without_steps"):
        (tmp_path / name).write_bytes(shipped := player.SHIPPED.read_bytes())
        with pytest.raises(ValueError, match="is a finished expert"):
            training.train_into(tmp_path / name, rounds=4)
        assert (tmp_path / name).read_bytes() == shipped
    (thesis := tmp_path / "thesis").write_text("mine")
    with pytest.raises(ValueError, match="not a file that oddsbook wrote"):
        training.train_into(thesis, rounds=1)
    assert thesis.read_text() == "mine"


def test_the_shipped_models_are_small():
    assert sum(model.stat().st_size for model in player.SHIPPED.parent.iterdir()) <= 50_000_000
