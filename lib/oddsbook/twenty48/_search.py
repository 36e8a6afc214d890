"""The compiled expectimax search on 4x4, and the evaluators that value its leaves.

    value(after, 1) = the evaluator's estimate
    value(after, d) = mean over spawns of max over moves of points + value(next after, d - 1)

A dead board is worth 0. Only the evaluator prunes. The transposition table answers only for the
same board at the same depth, so what it holds changes the speed and never a value.

The time goes to the leaves' cache misses. So the search values a list of afterstates at a time,
and at the last level it lists all their distinct leaves before it evaluates any.

An evaluator is a named tuple with the four methods of `Lines`. numba cannot call a tuple's
methods, so a kernel writes `evaluate(evaluator, ...)`, and is compiled once for each kind of
evaluator with that kind's method inlined. An estimate must be the same in every symmetry.

An evaluator may put off a leaf that is dear to value and seldom the best. It then has two more
methods: `may_lose_to_put_off(best)`, and `evaluate_put_off(after)`, which is called only if so.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from oddsbook._jit import kernel
from oddsbook.twenty48._engine import (
    ANY_MOVE,
    FOUR_CHANCE,
    ONES,
    Bits,
    Limits,
    U,
    cell,
    empty_cells,
    legal_moves,
    play_move,
    row,
    sideways,
    sideways_with,
    slides,
    transpose,
)
from oddsbook.twenty48._intrinsics import count_bits, is_raised, prefetch
from oddsbook.twenty48._network.tuples import fetch, locate, total

SLOTS = 16 * 2 * 4  # The most moves after one afterstate: cells, times tiles, times moves.
_DEPTHS = 32  # Every depth is less than this, which no search could ever finish.
_BATCH = 32  # So many leaves are prepared before any is evaluated.
_HASH_BITS = 12
_ILLEGAL = -(1 << 62)  # The points of an illegal move.
PUT_OFF = -(1 << 40)  # The value of a leaf that has been put off.

# The afterstates that are being valued at one depth.
_LEVEL = np.dtype(
    [
        ("afters", np.uint64, SLOTS),
        ("points", np.int64, SLOTS),
        ("values", np.float64, SLOTS),
        ("unknown", np.uint8, SLOTS),  # Whether the transposition table lacked it.
        ("ends", np.uint64, SLOTS // 4),  # For each spawn, where its moves end.
    ]
)
# Half of the moves at the end of a search repeat a leaf, so the distinct leaves are numbered.
_LEAVES = np.dtype(
    [
        ("count", np.uint64),
        ("afters", np.uint64, 2 * SLOTS**2),
        ("values", np.int64, 2 * SLOTS**2),
        ("by_hash", np.uint16, 1 << _HASH_BITS),  # The number of the last leaf with each hash.
        ("numbers", np.uint16, SLOTS**2),  # For each last move, the number of its leaf.
        ("points", np.int64, SLOTS**2),
    ]
)
_ENTRY = np.dtype([("after", np.uint64), ("value", np.float32), ("tag", np.int32)])
_SCRAMBLE = U(0x9E37_79B9_7F4A_7C15)


class Lines(NamedTuple):
    """Adds up a table's entries for the four rows and the four columns."""

    table: np.ndarray  # It has an entry for each of the 65,536 lines.

    def seen_as(self, board: Bits) -> Bits:
        """The board to search in place of the real one."""
        return board

    def approves(self, after: Bits) -> bool:
        """Deep in a search, a slide that is not approved is tried only if no other one is."""
        return True

    def prepare(self, after: Bits, slot: int) -> None:
        """Start fetching what `evaluate` will need. Up to SLOTS boards may be waiting."""

    def evaluate(self, after: Bits, slot: int) -> int:
        """The points still to come after a slide."""
        lines, turned = 0, transpose(after)
        for index in range(4):
            lines += self.table[row(after, index)] + self.table[row(turned, index)]
        return lines


class Patterns(NamedTuple):
    """Adds up a network's weights."""

    weights: np.ndarray
    step: int  # The points that a weight of 1 stands for.
    places: np.ndarray  # For each slot, where its board's weights are.

    def seen_as(self, board: Bits) -> Bits:
        return downgrade(board)

    def approves(self, after: Bits) -> bool:
        return True

    def prepare(self, after: Bits, slot: int) -> None:
        locate(after, self.places, slot)
        fetch(self.weights, self.places, slot)

    def evaluate(self, after: Bits, slot: int) -> int:
        return total(self.weights, self.places, slot) * self.step


Evaluator = Any  # `Lines`, `Patterns`, or another tuple with their methods.


def _method(name: str) -> Any:
    def call(evaluator: Evaluator, *arguments: Any) -> Any:
        return getattr(evaluator, name)(*arguments)

    @overload(call, strict=False, jit_options={"forceinline": True, "_nrt": False})
    def _compile(evaluator: Any, *arguments: Any) -> Any:
        return getattr(evaluator.instance_class, name, lambda evaluator, value: 0)

    return call


seen_as, approves, prepare, evaluate = map(_method, ["seen_as", "approves", "prepare", "evaluate"])
may_lose_to_put_off, evaluate_put_off = map(_method, ["may_lose_to_put_off", "evaluate_put_off"])


@kernel(forceinline=True, _nrt=False)
def downgrade(board: Bits) -> Bits:
    """From 16384 on, halve every tile above the largest missing one (Guei, Chen and Wu, 2021).

    16384 4096 2048 plays like 8192 4096 2048, which the network knows far better. If no tile of
    128 or more is missing the board stays as it is, or a halved tile would soon meet a false twin.
    """
    if not board & board >> U(1) & board >> U(2) & ONES << U(1):  # No cell reads 111x in binary.
        return board
    present = 0
    for index in range(16):
        present |= 1 << cell(board, index)
    missing = 14 if present >> 15 else 13
    while missing and present >> missing & 1:
        missing -= 1
    if missing >= 7:
        for index in range(16):
            board -= U(cell(board, index) > missing) << U(4 * index)
    return board


class Search(NamedTuple):
    """What one thread needs for its searches."""

    evaluator: Evaluator
    depth: int
    stop: np.ndarray  # Once this flag is raised, values mean nothing.
    table: np.ndarray  # The transposition table. Its length is a power of two.
    levels: np.ndarray  # A _LEVEL for each depth.
    leaves: np.ndarray  # One record of _LEAVES.
    four_chance: float
    # Searches may share a table if those whose evaluators disagree have different contexts.
    context: int = 0
    # Fours are half of the spawns and a tenth of the chance. With this, the search goes one move
    # less far after each, unless it is the last spawn.
    short_fours: bool = False


def new_table(bits: int) -> np.ndarray:
    return np.zeros(1 << bits, _ENTRY)


def new_search(
    evaluator: Evaluator, depth: int, stop: np.ndarray, four_chance: float = FOUR_CHANCE
) -> Search:
    table = new_table(min(4 * depth + 1, 22))  # It holds one search.
    levels, leaves = np.zeros(_DEPTHS, _LEVEL), np.zeros(1, _LEAVES)
    return Search(evaluator, depth, stop, table, levels, leaves, four_chance)


@kernel(forceinline=True, _nrt=False)
def at_depth(search: Search, depth: int, context: int) -> Search:
    evaluator, _, stop, table, levels, leaves, four_chance, _, short_fours = search
    return Search(evaluator, depth, stop, table, levels, leaves, four_chance, context, short_fours)


@kernel(forceinline=True, _nrt=False)
def _add_leaves(leaves: Any, count: Bits, at: Bits, board: Bits, slid: Any) -> Bits:
    """Note the board's two sideways moves from `at` on. Returns the new count of leaves.

    Which leaves are new cannot be predicted, so this is written to need no branch.
    """
    left, right, points = slid
    for side, after in enumerate((left, right)):
        hashed = after * _SCRAMBLE >> U(64 - _HASH_BITS)
        number, legal = U(leaves.by_hash[hashed]), after != board
        new = (number >= count) | (leaves.afters[number] != after)
        leaves.numbers[at + U(side)] = leaves.by_hash[hashed] = count if new else number
        leaves.points[at + U(side)] = points if legal else _ILLEGAL
        leaves.afters[count] = after
        count += U(new & legal)
    return count


@kernel(_nrt=False)
def _list_leaves(leaves: Any, after: Bits, at: Bits) -> Bits:
    """Note the four moves after each spawn, from `at` on. Returns where they end."""
    # A transposed board has the same value, so up and down need not be turned back.
    other, empty, count = transpose(after), empty_cells(after), leaves.count
    across, along = sideways(after), sideways(other)
    while empty:
        shift = U(count_bits(empty - U(1) & ~empty))
        empty &= empty - U(1)
        crossed = (shift << U(2) | shift >> U(2)) & U(60)
        for tile in (U(1), U(2)):
            slid = sideways_with(after, across, tile, shift)
            count = _add_leaves(leaves, count, at, after | tile << shift, slid)
            slid = sideways_with(other, along, tile, crossed)
            count = _add_leaves(leaves, count, at + U(2), other | tile << crossed, slid)
            at += U(4)
    leaves.count = count
    return at


@kernel(inline="always")
def _evaluate_leaves(evaluator: Evaluator, leaves: Any, first: int) -> None:
    """Value the leaves from number `first` on."""
    end = int(np.int64(leaves.count))
    for start in range(first, end, _BATCH):
        count = min(end - start, _BATCH)
        for slot in range(count):
            prepare(evaluator, leaves.afters[U(start + slot)], slot)
        for slot in range(count):
            number = U(start + slot)
            leaves.values[number] = evaluate(evaluator, leaves.afters[number], slot)


@kernel(forceinline=True, _nrt=False)
def _best_leaf(evaluator: Evaluator, leaves: Any, first: int) -> int:
    best = 0
    for move in range(4):
        at = U(first + move)
        best = max(best, leaves.points[at] + leaves.values[leaves.numbers[at]])
    for move in range(4 if may_lose_to_put_off(evaluator, best) else 0):
        points, number = leaves.points[U(first + move)], leaves.numbers[U(first + move)]
        if points != _ILLEGAL and leaves.values[number] == PUT_OFF:
            leaves.values[number] = evaluate_put_off(evaluator, leaves.afters[number])
            best = max(best, points + leaves.values[number])
    return best


@kernel(forceinline=True, _nrt=False)
def entry_place(table: np.ndarray, after: Bits) -> Bits:
    return (after ^ after >> U(29)) * _SCRAMBLE >> U(40) & U(len(table) - 1)


@kernel(inline="always")
def _estimate_level(evaluator: Evaluator, level: Any, count: int) -> None:
    """`_value_level` at depth 1."""
    for slot in range(count):
        prepare(evaluator, level.afters[slot], slot)
    for slot in range(count):
        level.values[slot] = evaluate(evaluator, level.afters[slot], slot)
    for slot in range(count):
        if level.values[slot] == PUT_OFF:
            level.values[slot] = evaluate_put_off(evaluator, level.afters[slot])


@kernel(inline="always")
def _last_level(search: Search, count: int) -> None:
    """`_value_level` at depth 2. All the leaves are listed first, so their cache misses overlap.

    The first loop claims the table's entries and the second fills them. They go in the same order,
    so the second finds each value where the first found its key.
    """
    table, level, leaves = search.table, search.levels[2], search.leaves[0]
    tag = search.context * _DEPTHS + 2
    if leaves.count > SLOTS**2:  # One level can add as many again.
        leaves.count = 0
    first, end = int(np.int64(leaves.count)), U(0)
    for index in range(count):
        after = level.afters[index]
        entry = table[entry_place(table, after)]
        level.unknown[index] = entry.after != after or entry.tag != tag
        if level.unknown[index]:
            entry.after, entry.tag = after, tag
            end = _list_leaves(leaves, after, end)
    _evaluate_leaves(search.evaluator, leaves, first)
    at = 0
    for index in range(count):
        entry = table[entry_place(table, level.afters[index])]
        if level.unknown[index]:
            cells, twos, fours = count_bits(empty_cells(level.afters[index])), 0, 0
            for _ in range(cells):
                twos += _best_leaf(search.evaluator, leaves, at)
                fours += _best_leaf(search.evaluator, leaves, at + 4)
                at += 8
            entry.value = ((1 - search.four_chance) * twos + search.four_chance * fours) / cells
        level.values[index] = entry.value


@kernel(forceinline=True, _nrt=False)
def _add_moves(level: Any, count: int, afters: Any, points: Any, moves: int) -> int:
    """Append a set of moves to a level. Returns its new length."""
    for move in range(4):
        level.afters[U(count)], level.points[U(count)] = afters[move], points[move]
        count += moves >> move & 1  # A move outside the set is overwritten, which costs no branch.
    return count


@kernel(forceinline=True, _nrt=False)
def _list_moves(evaluator: Evaluator, level: Any, after: Bits, skipped: int) -> int:
    """Fill a level with the moves to try after each spawn. Returns its length.

    There are none after a spawn whose exponent is `skipped`.
    """
    empty, count = empty_cells(after), 0
    for spawn in range(2 * count_bits(empty)):
        two = empty & -empty
        board = after | two << U(spawn & 1)
        empty ^= two if spawn & 1 else U(0)
        if skipped == 1 + (spawn & 1):
            level.ends[spawn] = count
            continue
        afters, points = slides(board)
        legal, approved = legal_moves(board, afters), 0
        for move in range(4):
            if legal >> move & 1:
                approved |= approves(evaluator, afters[move]) << move
        level.ends[spawn] = count = _add_moves(level, count, afters, points, approved or legal)
    return count


@kernel(forceinline=True, _nrt=False, error_model="numpy")
def _mean(level: Any, cells: int, four_chance: float) -> float:
    """The mean over spawns of the best move's value, once the level is valued."""
    total, at = 0.0, U(0)
    for spawn in range(2 * cells):
        best = 0.0
        while at < level.ends[spawn]:
            best, at = max(best, level.points[at] + level.values[at]), at + U(1)
        total += (four_chance if spawn & 1 else 1 - four_chance) * best
    return total / cells


@kernel(_nrt=False, error_model="numpy")
def _value_level(search: Search, depth: int, count: int) -> None:
    """Fill in value(after, depth) for the first `count` afterstates of that depth's level."""
    table, level = search.table, search.levels[depth]
    if depth == 1:
        _estimate_level(search.evaluator, level, count)
        return
    for index in range(count):
        prefetch(table, entry_place(table, level.afters[index]))
    if depth == 2:
        _last_level(search, count)
        return
    tag = search.context * _DEPTHS + depth
    for index in range(count):
        after = level.afters[index]
        entry = table[entry_place(table, after)]
        if entry.after != after or entry.tag != tag:
            mean = 0.0
            for less in range(1, 2 + search.short_fours):
                below, skipped = search.levels[depth - less], (3 - less) * search.short_fours
                moves = _list_moves(search.evaluator, below, after, skipped)
                _value_level(search, depth - less, moves)
                mean += _mean(below, count_bits(empty_cells(after)), search.four_chance)
            if is_raised(search.stop):  # A level below may be unfinished, so nothing is stored.
                return
            entry.after, entry.tag, entry.value = after, tag, mean
        level.values[index] = entry.value  # It is rounded as stored, so a hit and a miss agree.


@kernel(_nrt=False)
def values_of(search: Search, board: Bits, moves: int) -> tuple[float, ...]:
    """The four moves' values; minus infinity if a move is illegal or is not in the set."""
    afters, points = slides(board)
    level, moves = search.levels[search.depth], moves & legal_moves(board, afters)
    count = _add_moves(level, 0, afters, points, moves)
    search.leaves[0].count = 0  # Each search meets other leaves.
    _value_level(search, search.depth, count)
    return (
        _listed_value(level, moves, 0),
        _listed_value(level, moves, 1),
        _listed_value(level, moves, 2),
        _listed_value(level, moves, 3),
    )


@kernel(inline="always")
def move_values(search: Search, board: Bits) -> tuple[float, ...]:
    return values_of(search, board, int(np.int64(ANY_MOVE)))


@kernel(forceinline=True, _nrt=False)
def _listed_value(level: Any, moves: int, move: int) -> float:
    at = count_bits(U(moves & (1 << move) - 1))
    return level.points[at] + level.values[at] if moves >> move & 1 else -np.inf


@kernel(forceinline=True, _nrt=False)
def _estimate(search: Search, board: Bits, afters: Any, points: Any, move: int, slot: int) -> float:
    if afters[move] == board:
        return -np.inf
    return float(points[move] + evaluate(search.evaluator, afters[move], slot + move))


@kernel(forceinline=True, _nrt=False)
def _prepare_moves(search: Search, board: Bits, slot: int) -> None:
    """Start fetching the estimates for the four moves, into the slots from `slot` on."""
    afters, _ = slides(board)
    for move in range(4):
        if afters[move] != board:
            prepare(search.evaluator, afters[move], slot + move)


@kernel(forceinline=True, _nrt=False)
def _in_game(prepared: tuple[Search, int], board: Bits, coins: Bits) -> tuple[float, ...]:
    search, slot = prepared
    seen = seen_as(search.evaluator, board)
    if search.depth > 1:
        return move_values(search, seen)
    afters, points = slides(seen)
    return (
        _estimate(search, seen, afters, points, 0, slot),
        _estimate(search, seen, afters, points, 1, slot),
        _estimate(search, seen, afters, points, 2, slot),
        _estimate(search, seen, afters, points, 3, slot),
    )


@kernel(_nrt=False)
def play_on(search: Search, games: np.ndarray, limits: Limits, history: np.ndarray) -> None:
    """As `_engine.play_on`, but two games alternate: one moves while the other's weights load."""
    current, other, waiting, slot = -1, -1, 0, 0
    while min(current, other) < len(games):
        if current < len(games):
            if current < 0 or not play_move(
                _in_game, (search, slot), games[current], limits, history
            ):
                current, waiting = waiting, waiting + 1
            if current < len(games) and search.depth == 1:
                _prepare_moves(search, seen_as(search.evaluator, games[current].board), slot)
        current, other, slot = other, current, 4 - slot
