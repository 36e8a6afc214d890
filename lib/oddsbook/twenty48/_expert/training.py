"""Make the expert's file: the tables that teach, the risks, the tables that play, and then the T.

The risks are learned in two courses, one for the block and one for the snake, neither of which
uses the other's weights, so that they can run side by side. Each table and each course is a step
with a checkpoint of its own, so that the work resumes.
"""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oddsbook import _checks, _files
from oddsbook._progress import progress
from oddsbook._threads import new_flag, stoppable, thread_count
from oddsbook.twenty48 import _checkpoints
from oddsbook.twenty48._board import Board, pack_tiles
from oddsbook.twenty48._engine import Limits, U, points_made, tile_sum, turned
from oddsbook.twenty48._expectimax import Expectimax
from oddsbook.twenty48._expert import chains, lessons, risks, solves, t_solves, the_t
from oddsbook.twenty48._expert.learning import (
    Learner,
    Manner,
    course_of,
    learn_stages,
    new_learner,
    with_own_scratch,
)
from oddsbook.twenty48._expert.player import (
    USUAL_SUMS,
    Expert,
    Knowledge,
    expert_with,
    is_expert,
    load_knowledge,
    route_arrays,
    route_from,
    save_knowledge,
    table_arrays,
    table_from,
)
from oddsbook.twenty48._expert.tables import (
    Formation,
    Table,
    cells_from,
    joined,
    prune,
    spawned,
    twos,
)
from oddsbook.twenty48._network.model import Network
from oddsbook.twenty48._player import run
from oddsbook.twenty48._search import downgrade, move_values, new_search
from oddsbook.twenty48._simulate import replay_tiles

ROUNDS = 120_000
# Each formation, and the share of games in which a position must come up to be kept. Beside a
# chain the goal has to be made at its end, which costs next to nothing and leaves an easy merge.
TEACHERS = {
    Formation((3, 3), 256, (2, 2)): 2e-7,
    Formation((4, 2), 256, (1, 2)): 1e-6,
    Formation((3, 3), 512, (2, 2)): 1e-7,
    Formation((3, 3), 1024, (2, 2)): 1e-6,
    Formation((4, 2), 512, (1, 2)): 4e-6,
}
# These go into the file, which has no room for the teachers. Their order is that of `Tables`.
TABLES = {
    Formation((3, 2), 256, (1, 2), brief=True): 6e-8,
    Formation((3, 3), 512, brief=True, slides=True): 4.5e-8,
    Formation((3, 3), 1024, brief=True, slides=True): 5e-7,
    Formation((3, 3), 256, (2, 2), brief=True, leads_on=True): 2e-7,
    Formation((3, 3), 256, (2, 2), brief=True): 6e-8,
    Formation((3, 3), 256, (2, 2)): 2e-6,
    Formation((3, 3), 512, (2, 2)): 4e-6,
    Formation((3, 3), 512, (2, 2), brief=True): 5e-7,
    Formation((4, 2), 128, (1, 2)): 2e-6,
    Formation((4, 2), 256, (1, 2)): 2e-6,
    Formation((4, 2), 512, (1, 2)): 4e-6,
}
_RAREST_WAYPOINT = 2.1e-6  # This is a share of the wins, and is as small as the file has room for.
_BEFORE_THE_T, _GAMES_TO_THE_T = "32k 16k 8k 8 / 4k 1k 512 4 / _ _ _ 2 / 2 _ _ 2", 50_000
_SLIPS, _OPENING_SLIPS = 0.03, 0.1
_USUAL_GAMES = 500

_GAMES_A_ROUND = 50
_ROUNDS_A_CHECKPOINT = 5000
_DISCOUNTED_ROUNDS = 1000  # At first every game is lost, so only lasting longer can be learned.
# In these rounds every weight gets its full rate back.
_FRESH_STARTS = (500, 1500, 5000, 15000, 35000)
_TILT = 0.3
_OF_OTHERS, _WITH_SLIPS = 0.1, 0.05  # So many of the rounds are of each sort.
_SLIP = 0.05
# Most weights are seldom met, and mostly noise. Keeping those in coarser steps halves the file.
_SELDOM_MET = 30  # A weight is seldom met if its errors add up to less.
_COARSE = 6  # It is then rounded to so many steps.

_NO_BOARDS = np.zeros(0, np.uint64)
_HALF = chains.WEIGHTS // 2
# For each course, the weights and the kinds that it learns.
_PARTS = {
    "block": (slice(_HALF), slice(chains.FIRST_SNAKE)),
    "snake": (slice(_HALF, None), slice(chains.FIRST_SNAKE, None)),
}


class _Starts(NamedTuple):
    """The first three have a row of boards for each lesson."""

    reached: np.ndarray  # With these, earlier games came to the lesson.
    scattered: np.ndarray
    chained: np.ndarray
    others: np.ndarray


def train_into(out: Path, rounds: int = ROUNDS, seed: int = 0) -> Expert:
    """The steps are kept in a folder beside `out`, so that the same call resumes."""
    rounds, seed = _checks.whole("rounds", rounds, 1, 10_000_000), _checks.seed(seed)
    folder = out.with_name(f"{out.name}.steps")
    _require_replaceable(out, folder)
    with _checkpoints.reserved(out):
        teachers = _tables(TEACHERS, folder)
        forecast = risks.new_forecast(Network.load(), usual := _usual_scores(seed))
        learner = new_learner(joined(teachers), forecast)
        reached = _follow_all(learner, rounds, seed, folder)
        weights = _rounded(learner)
        tables = _tables(TABLES, folder, reached, functools.partial(risks.lasting, weights))
        knowledge = Knowledge(tables, weights, learner.baseline_risk, usual)
        knowledge = knowledge._replace(route=_route(knowledge, seed, folder))
        _require_replaceable(out, folder)  # Something else may have been put there meanwhile.
        save_knowledge(out, knowledge)
    return Expert.load(out)


def _require_replaceable(out: Path, folder: Path) -> None:
    """An expert came from these steps if they have learned every weight that it uses."""
    _files.require_writable(out, is_expert)
    if not (out.exists() and out.stat().st_size):
        return
    used = load_knowledge(out)[0].weights[_PARTS["snake"][0]] != 0
    steps = (_checkpoints.read(path, ["weights"]) for path in folder.glob("snake_*.npz"))
    if not any(step["weights"][used].all() for step in steps):
        raise ValueError(
            f"{out} is a finished expert that did not come from {folder}, so it would be lost; "
            "choose another --out"
        )


def _tables(
    wanted: dict[Formation, float],
    folder: Path,
    reached: np.ndarray = _NO_BOARDS,
    learned: solves.Values | None = None,
) -> list[Table]:
    """A brief table starts from the afterstates with which games have `reached` its formation."""
    tables, solved = [], functools.lru_cache(maxsize=1)(solves.solved)
    for formation, rarest in wanted.items():
        name = "table_{}{}_{}_{:g}".format(*formation.rows, formation.goal, rarest)
        starts, slips = twos(formation), _SLIPS
        if formation.brief:
            starts, slips = np.concatenate([starts, _entries(formation, reached)]), _OPENING_SLIPS
            name += f"_{_files.digest(repr(formation).encode() + starts.tobytes())[:8]}"
        if not (path := folder / f"{name}.npz").exists():
            for_worth = formation.brief and formation.goal == 256
            values = solved(formation._replace(brief=False), None, learned if for_worth else None)
            _checkpoints.save(path, table_arrays(prune(formation, values, starts, rarest, slips)))
        tables.append(table_from(_checkpoints.read(path, ["formation_0", "gaps_0", "grades_0"])))
    return tables


def _route(knowledge: Knowledge, seed: int, folder: Path) -> the_t.Route:
    """It starts from the boards with which the expert itself comes to five large tiles."""
    expert, start = expert_with(knowledge, 2).solving_up_to(0), Board.parse(_BEFORE_THE_T)
    ends = run(expert, start, seed, range(_GAMES_TO_THE_T), Limits(goal=the_t.GOAL)).games["board"]
    own = [end for end in ends if cells_from(end, the_t.GOAL) * 15 == the_t.FIVE.mask]
    starts = np.concatenate([twos(the_t.FIVE), np.array(own, np.uint64)]) | the_t.FIVE.mask
    path = folder / f"the_t_{_RAREST_WAYPOINT:g}_{_files.digest(starts.tobytes())[:8]}.npz"
    if not path.exists():
        found = t_solves.waypoints(t_solves.solved(), starts, _RAREST_WAYPOINT)
        _checkpoints.save(path, route_arrays(the_t.route_of(*found)))
    return route_from(_checkpoints.read(path, [*route_arrays(the_t.Route())]))


def _entries(formation: Formation, reached: np.ndarray) -> np.ndarray:
    """The free tiles of the boards that follow those afterstates that have the formation."""
    images = [turned(after, symmetry) for after in reached for symmetry in (0, 1)]
    own = [image for image in images if cells_from(U(image), 6) * 15 == formation.mask]
    return spawned(np.array(own, np.uint64))[0] & ~formation.mask


def _usual_scores(seed: int) -> np.ndarray:
    """By the tiles' sum, the upper quartile of the final scores that the network foresees."""
    network = Network.load()
    player, searching = Expectimax(network, 1), new_search(network.evaluator(), 1, new_flag())
    foreseen = []
    for game in range(_USUAL_GAMES):
        for board in pack_tiles(replay_tiles(player, game, seed)[:-1:16]):
            seen = np.uint64(downgrade(board))
            score = points_made(seen) + max(move_values(searching, seen))
            foreseen.append((tile_sum(seen, 1) // risks.USUAL_STEP, score))
    by_sum = pd.DataFrame(foreseen, columns=["sum", "score"]).groupby("sum").score.quantile(0.75)
    return by_sum.reindex(range(USUAL_SUMS)).ffill().to_numpy().round()


def _rounded(learner: Learner) -> np.ndarray:
    steps = np.where(learner.coherence["absolute"] < _SELDOM_MET, np.int8(_COARSE), np.int8(1))
    return (np.rint(learner.weights * risks.STEPS / steps) * steps).clip(-127, 127).astype(np.int8)


def _follow_all(learner: Learner, rounds: int, seed: int, folder: Path) -> np.ndarray:
    """Returns the afterstates with which the latest games came to each lesson."""
    courses = {course: _starts(course, seed) for course in lessons.COURSES}
    waiting = iter(courses.items())

    def follow(stop: np.ndarray) -> None:
        for course, starts in waiting:
            checkpoint = folder / f"{course}_seed_{seed}.npz"
            _follow(course, starts, with_own_scratch(learner), rounds, seed, checkpoint, stop)

    stoppable(follow, min(thread_count(), len(lessons.COURSES)))
    return np.concatenate([own.reached[own.reached != own.scattered] for own in courses.values()])


def _follow(
    course: str,
    starts: _Starts,
    learner: Learner,
    rounds: int,
    seed: int,
    checkpoint: Path,
    stop: np.ndarray,
) -> None:
    done, (weights, kinds) = 0, _PARTS[course]
    learned: dict[str, Any] = {
        "weights": learner.weights[weights],
        "coherence": learner.coherence[weights],
        "pars": learner.baseline_risk[kinds],
        "reached": starts.reached,
    }
    if checkpoint.exists():
        saved = _checkpoints.read(checkpoint, ["done", *learned])
        done = int(saved["done"])
        for name, array in learned.items():
            if saved[name].shape == array.shape:  # Release 0.1 reached other lessons.
                array[:] = saved[name]
    if done > rounds:
        raise ValueError(f"{checkpoint} already holds {done:,} rounds; ask for as many or more")
    with progress(f"the {course} course", rounds, "rounds", done) as bar:
        for number in range(done, rounds):
            if stop[0]:
                return
            if number in _FRESH_STARTS:
                learned["coherence"][:] = 0
            random = np.random.default_rng([seed, number])
            _play_round(course, learner, number, starts, random)
            if (number + 1) % _ROUNDS_A_CHECKPOINT == 0 or number + 1 == rounds:
                _checkpoints.save(checkpoint, {"done": number + 1, **learned})
            bar.update()


def _starts(course: str, seed: int) -> _Starts:
    random = np.random.default_rng(seed)
    scattered, chained = (
        lessons.dealt(deal, lessons.COURSES[course], random)
        for deal in (lessons.scattered, lessons.chained)
    )
    # Other players hardly ever make a block.
    others = lessons.boards_of_others(seed) if course == "snake" else _NO_BOARDS
    snakes = [board for board in others if course_of(risks.view(board).kind) == 1]
    return _Starts(scattered.copy(), scattered, chained, np.array(snakes, np.uint64))


def _play_round(
    course: str, learner: Learner, number: int, starts: _Starts, random: np.random.Generator
) -> None:
    shares = np.array([lesson.share for lesson in lessons.COURSES[course]])
    pool = starts[random.choice(3, p=[0.6, 0.15, 0.25])]
    pool = pool[random.choice(len(shares), p=shares / shares.sum())]
    of_others = random.random() < _OF_OTHERS and len(starts.others)
    boards = random.choice(starts.others if of_others else pool, _GAMES_A_ROUND)
    slip = _SLIP * (random.random() < _WITH_SLIPS)
    discount = 1 - 0.01 * max(1 - number / _DISCOUNTED_ROUNDS, 0)
    manner, key = Manner(_TILT * (number % 2), slip, discount), np.uint64(random.integers(1 << 63))
    stages = learn_stages(learner, boards, [*lessons.COURSES].index(course), key, manner)
    games, next_lessons = np.nonzero(
        stages[:, None] == [own.stage for own in lessons.COURSES[course]]
    )
    starts.reached[next_lessons, random.integers(lessons.STARTS, size=len(games))] = boards[games]
