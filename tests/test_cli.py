"""What every command shares."""

import inspect
import os
import re
import subprocess
import sys

import pytest

from oddsbook import __version__, cli
from oddsbook._games import PACKAGES
from oddsbook.twenty48 import train
from oddsbook.twenty48._expert.training import train_into


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"oddsbook {__version__}\n"


@pytest.mark.parametrize(
    "line", ["", "advise", "advise chess", "report", "report --ou x", "sweep x --out y --jobs many"]
)
def test_a_mistyped_command_gets_one_line(line, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(line.split())
    (said,) = capsys.readouterr().err.splitlines()
    assert said.endswith("--help)")


@pytest.mark.parametrize(
    "command", ["advise", "report", "sweep", "train", *(f"advise {game}" for game in PACKAGES)]
)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([*command.split(), "--help"])
    assert capsys.readouterr().out.replace("-", "_").startswith(f"usage: oddsbook {command}")


def test_the_help_of_train_gives_the_real_defaults(capsys):
    """The help repeats them, since it must not wait for the trainers to be imported."""
    with pytest.raises(SystemExit, match="0"):
        cli.main(["train", "--help"])
    flags = re.findall(
        r"\n  --(\S+)(?:(?!\n  --).)*?\(default\s+(\d+)\)", capsys.readouterr().out, re.S
    )
    real = {**inspect.signature(train).parameters, **inspect.signature(train_into).parameters}
    said = {flag.replace("-", "_"): int(value) for flag, value in flags}
    assert "rounds" in said
    assert said == {name: real[name].default for name in said}


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (ValueError("two\nlines"), 2, "two lines"),
        (FileNotFoundError(2, "No such file", "grid.csv"), 1, "grid.csv: No such file"),
        (MemoryError(), 1, "out of memory"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failure_is_one_line(error, status, message, capsys):
    def fail():
        raise error

    assert cli.guarded(fail) == status
    assert capsys.readouterr() == ("", f"oddsbook: {message}\n")


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    script = "import sys; from oddsbook import cli; sys.exit(cli.guarded(lambda: print('move')))"
    done = subprocess.run([sys.executable, "-c", script], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
