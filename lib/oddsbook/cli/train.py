"""`oddsbook train`: train a 2048 network, or make an expert."""

import argparse
from pathlib import Path
from typing import Any

_FOR_A_NETWORK = ("games", "start", "rate", "restart_below", "keep", "step", "checkpoint_seconds")


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "train",
        help="train a 2048 network or expert",
        description="Train a 2048 network by self-play, or make an expert. FILE.checkpoint, or "
        "FILE.steps for an expert, holds the work so far: run the same command to resume, or "
        "with more --games or --rounds to go further.",
    )
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE", help="the file to write")
    add("--seed", type=int, default=0, help="fixes the result on one thread (default 0)")

    add = parser.add_argument_group("for a network").add_argument
    add("--games", type=int, help="games in all (default 20000)")
    add("--start", type=Path, metavar="FILE", help="a network to start from")
    add("--rate", type=float, help="scales the learning rates (default 1)")
    add(
        "--restart-below",
        type=int,
        metavar="TILE",
        help="replay a lost game from its middle while the top tile there is under TILE",
    )
    add("--keep", type=int, metavar="N", help="write only the N most used weights")
    add("--step", type=int, help="round weights to so many points (default 4)")
    add(
        "--checkpoint-seconds",
        type=float,
        metavar="S",
        help="time between checkpoints (default 120)",
    )

    add = parser.add_argument_group("for an expert").add_argument
    add("--expert", action="store_true", help="make an expert's tables, and learn its risks")
    add("--rounds", type=int, metavar="N", help="of training, in all (default 120000)")
    parser.set_defaults(run=_train)


def _train(args: argparse.Namespace) -> None:
    from oddsbook.twenty48 import Network
    from oddsbook.twenty48._expert import training as expert
    from oddsbook.twenty48._network import training as network

    options = {name: getattr(args, name) for name in (*_FOR_A_NETWORK, "rounds")}
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if (name in _FOR_A_NETWORK) == args.expert:
            use = "is not for" if args.expert else "needs"
            raise ValueError(f"--{name.replace('_', '-')} {use} --expert")
    if args.start:
        given["start"] = Network.load(args.start)
    made = (expert if args.expert else network).train_into(args.out, seed=args.seed, **given)
    print(f"Wrote {args.out}: {args.out.stat().st_size / 1e6:.1f} MB, checksum {made.checksum}")
