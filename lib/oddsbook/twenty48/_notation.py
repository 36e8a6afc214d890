"""The ways that people write one position, read into rows of tiles.

Whatever could mean two boards is refused, in one line that says where the fault is.
"""

import csv
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any, NoReturn, cast

from oddsbook import _checks

Grid = tuple[tuple[int, ...], ...]
Rows = list[list[str]]  # A board's cells as they were written.

MAX_SIDE = 16
MAX_EXPONENT = 30
MAX_CHARACTERS = 100_000


def read(position: Any, exponents: bool = False) -> Grid:
    """The tiles of a position in any of its forms. With `exponents`, a cell of 3 is the tile 8."""
    if isinstance(position, str):
        return _from_text(position, exponents)
    if isinstance(position, Mapping) and "board" in position:  # `advise --json` writes these.
        return read(position["board"], exponents)
    if isinstance(position, Mapping):
        return _from_saved_game(position)
    items = _listed("a position", position, "text, a list, an array or a saved game")
    return grid(items if any(map(_is_sequence, items)) else _square(items), exponents)


def grid(rows: Any, exponents: bool = False) -> Grid:
    """Rows of cells as plain tiles, checked."""
    rows = _listed("tiles", rows, "a list of rows")
    rows = [_listed(f"row {r}", row, "a list of tiles") for r, row in enumerate(rows, 1)]
    _check_widths([len(row) for row in rows])
    tiles = tuple(tuple(tile(cell, exponents) for cell in row) for row in rows)
    for r, row in enumerate(tiles):
        if None in row:
            _refuse_cell(rows, r, row.index(None), exponents)
    return cast(Grid, tiles)


def _check_widths(widths: list[int]) -> None:
    if not any(widths):
        raise ValueError("the board has no cells; write it like '2 2 _ / _ 4 _'")
    if (side := max(len(widths), *widths)) > MAX_SIDE:
        raise ValueError(f"a side has at most {MAX_SIDE} cells, not {side}")
    usual = max(widths, key=widths.count)
    for r, width in enumerate(widths, 1):
        if width != usual:
            found = f"row {r} has {width} cell{'s' * (width != 1)}"
            raise ValueError(f"{found}, but row {widths.index(usual) + 1} has {usual}")


def _refuse_cell(rows: list[list[Any]], r: int, c: int, exponents: bool) -> NoReturn:
    allowed = f"a power of two from 2 to {1 << MAX_EXPONENT:,}, or empty (0 _ . -)"
    if exponents:
        allowed = f"an exponent from 0 to {MAX_EXPONENT}"
    elif all(tile(cell, exponents=True) is not None for row in rows for cell in row):
        allowed = (
            "a power of two or empty (if 3 means the tile 8, give --exponents or exponents=True)"
        )
    _checks.refuse(f"row {r + 1}, column {c + 1}", rows[r][c], allowed)


def _square(flat: list[Any]) -> list[list[Any]]:
    side = math.isqrt(len(flat))
    if side * side != len(flat):
        raise ValueError(
            f"a flat list needs a square number of cells, such as 16, not {len(flat)};"
            " for another shape, split the rows by '/'"
        )
    return [flat[row * side : (row + 1) * side] for row in range(side)]


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)


def _listed(name: str, value: Any, allowed: str) -> list[Any]:
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    if not _is_sequence(value):
        _checks.refuse(name, value, allowed)
    return list(value)


# One cell.

EMPTY_MARKS = ("0", "_", ".", "-")
_MISSING = ("", "null", "none", "nan", "na")  # What other programs write for an empty cell.
_BY_EXPONENT = {0: 0} | {power: 1 << power for power in range(1, MAX_EXPONENT + 1)}
_BY_VALUE = {value: value for value in _BY_EXPONENT.values()}
# Players round every way: 65536 is 64k by 1024s, and 65k or 66k by thousands.
_IN_THOUSANDS = {
    f"{thousands}k": value
    for value in _BY_VALUE
    if value > 1000
    for thousands in (value // 1024, value // 1000, round(value / 1000))
}
_GROUPED_NUMBER = re.compile(r"[1-9][0-9]{0,2}([,.' ](?!000)[0-9]{3})+")  # 2,048 but not 2.000
_NUMBER = re.compile(r"(0|[1-9][0-9]*)([.,][0-9]*)?(e\+[0-9]+)?")  # 16, 16,0 or 1.6e+01


def tile(cell: Any, exponents: bool = False) -> int | None:
    """The tile that a cell stands for, 0 if it is empty, or None if it is neither."""
    if isinstance(cell, str):
        return _written_tile(cell.strip().strip("'\"").lower(), exponents)
    if cell is None:
        return 0
    if isinstance(cell, bool) or not isinstance(cell, int | Real):
        return None
    return (_BY_EXPONENT if exponents else _BY_VALUE).get(cast(int, cell))


def _written_tile(word: str, exponents: bool) -> int | None:
    if word in EMPTY_MARKS or word in _MISSING:
        return 0
    if exponents and len(word) == 2:  # Exponents may be padded, as in 07.
        word = word.removeprefix("0")
    if _GROUPED_NUMBER.fullmatch(word):
        word = re.sub(r"\D", "", word)
    if _NUMBER.fullmatch(word):
        return tile(float(word.replace(",", ".")), exponents)
    return None if exponents else _IN_THOUSANDS.get(word)


# One line of text.

_LINE_ENDS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_TYPOGRAPHY = str.maketrans("–—−·│┃║“”‘’", "---.|||\"\"''", "\ufeff\u200b")
_TYPOGRAPHY |= dict.fromkeys(map(ord, _LINE_ENDS), ord("\n"))
_BORDER_MARKS = {*"-+=|: \t", *map(chr, range(0x2500, 0x2580))}  # The range draws boxes.
_BORDER_STROKES = ("--", "==", "─", "━", "═")
# A slash ends a row, except in a spreadsheet's #DIV/0! or N/A.
ROW_END = re.compile(r"(?<!#DIV)(?<!\bN)/", re.IGNORECASE)


def plain(text: str) -> str:
    """Text with one kind of line end, and without a word processor's dashes, quotes and spaces."""
    return unicodedata.normalize("NFKC", text).replace("\r\n", "\n").translate(_TYPOGRAPHY)


def is_border(line: str) -> bool:
    return set(line) <= _BORDER_MARKS and any(stroke in line for stroke in _BORDER_STROKES)


def is_dashed(line: str) -> bool:
    """Whether a border is like `-- -- --`, and so could also be a row of empty cells."""
    dashes = line.split()
    return len(dashes) > 1 and all(len(word) > 1 and not word.strip("-") for word in dashes)


def cells(row: str) -> list[str]:
    """A row's cells, whatever separates them. A spreadsheet's blank cell stays, as ''."""
    return [cell for group in _groups(row) for cell in group]


def _groups(row: str) -> Rows:
    """A row split at its strongest separator, and each part that is not one cell split again."""
    row = row[:MAX_CHARACTERS].strip(" ")  # A longer row is refused later, and csv has a limit.
    if row.startswith("|") and row.endswith("|"):
        row = row[1:-1]
    separator = next((mark for mark in "\t|;," if mark in row), None)
    if separator is None:
        return [[word] for word in row.split()]
    parts = map(str.strip, next(csv.reader([row], delimiter=separator, skipinitialspace=True)))
    return [[part] if tile(part) is not None else re.split(r"[\s|;,]+", part) for part in parts]


# A position in text.

_QUOTED = re.compile(r"""(['"])(?P<inside>(?:(?!\1)[^\\]|\\.)*)\1""", re.DOTALL)
_NUMPY_ARRAY = re.compile(r"(np\.)?array\((?P<inside>.*\])(,\s*dtype=\w+)?\)", re.DOTALL)
_INNER_LIST = re.compile(r"\[([^][]*)\]")


def _from_text(text: str, exponents: bool) -> Grid:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"a position has at most {MAX_CHARACTERS:,} characters, not {len(text):,}")
    text = plain(text).strip(" \n")  # A tab at either end is beside a blank cell.
    if quoted := _QUOTED.fullmatch(text):
        text = quoted["inside"].replace('\\"', '"').strip()
    if array := _NUMPY_ARRAY.fullmatch(text):
        text = array["inside"]
    if text.startswith("{"):
        return read(_from_json(text), exponents)
    if text.startswith(("[", "(")):
        return grid(_from_brackets(text.replace("(", "[").replace(")", "]")), exponents)
    return _from_rows(text, exponents)


def _from_brackets(text: str) -> Rows:
    """A list as JSON, Python or numpy prints it."""
    outline = re.sub(r"[\s,;]", "", _INNER_LIST.sub("R", text))  # R stands for a row.
    if not re.fullmatch(r"R+|\[R+\]", outline):
        _checks.refuse("a list", text, "tiles, or rows of tiles, in brackets that match")
    written = _INNER_LIST.findall(text)
    rows = [cells(" ".join(row.split()).removesuffix(",")) for row in written]
    if outline != "R":
        return rows
    # A line's end may split rows as a semicolon does, but not after a comma.
    _check_flat(re.sub(r",\s+", ",", written[0].strip()).replace("\n", ";"))
    return _square(rows[0])


def _from_rows(text: str, exponents: bool) -> Grid:
    """Rows that end at a slash or a line's end. One row without a slash is a flat list."""
    lines = text.split("\n")
    written = [row for line in lines if not is_border(line) for row in ROW_END.split(line)]
    rows = [cells(row) for row in written if row.strip(" ")]
    for dashes in map(str.split, filter(is_dashed, lines)):
        if rows and len(dashes) == len(rows[0]) != len(rows):
            raise ValueError("a row of dashes may be a border or empty cells; write _ for those")
    is_flat = len(rows) == 1 and not ROW_END.search(text)
    if (is_flat or len(rows) > 1) and (digits := _hexadecimal_rows(rows)):
        if not ROW_END.search(text):
            _check_no_number(["".join(row) for row in digits])
        return _from_hexadecimal(digits)
    if len(rows) == 1 and len(rows[0]) > 1 and HEXADECIMAL.fullmatch(rows[0][0]):
        raise ValueError("there is more than a board here; put # before a note")
    if is_flat:
        _check_flat(next(row for row in written if row.strip(" ")))
    elif exponents and not ROW_END.search(text):
        _check_unnumbered(rows)
    rows = _without_margins(rows)
    return grid(_square(rows[0]) if is_flat else rows, exponents)


def _check_flat(line: str) -> None:
    """A flat list is a square, so it must not be written in equal groups of another shape."""
    sizes = [sum(map(bool, group)) for group in _groups(line) if any(group)]
    if len(sizes) > 1 and len(set(sizes)) == 1 and sizes[0] not in (1, len(sizes)):
        raise ValueError(
            f"the cells are in {len(sizes)} groups of {sizes[0]}, but a flat list is a square;"
            f" for a {len(sizes)}x{sizes[0]} board, split the rows by '/'"
        )


def _check_unnumbered(rows: Rows) -> None:
    """Row numbers would pass for exponents, and make a 4x4 board into one of five columns."""
    first = [row[0] for row in rows if row and row[0]]
    if len(first) > 1 and are_row_numbers(first) and len(rows[0]) > max(4, len(first)):
        raise ValueError(
            f"the first column, {' '.join(first)}, may be row numbers or exponents;"
            " delete it, or write the board on one line with '/' between its rows"
        )


def are_row_numbers(column: list[str]) -> bool:
    """Whether cells count up from 0, as pandas' row numbers do, or from 1, as R's do."""
    return counts_from(0, column) or counts_from(1, column)


def counts_from(start: int, written: list[str]) -> bool:
    """Whether cells count up in ones. A spreadsheet may have written 3 as 3.00."""
    return all(re.sub(r"[.,]0+$", "", cell) == str(n) for n, cell in enumerate(written, start))


def _without_margins(rows: Rows) -> Rows:
    """Drop the blank rows and columns that a spreadsheet leaves around a board.

    They are a margin if the board inside has no blank, and either marks its empty cells or has
    16 tiles. Otherwise they are empty cells, but only if that makes the board a square.
    """
    filled = [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell]
    if not filled:
        return rows
    down, across = zip(*filled, strict=True)
    inside = [row[min(across) : max(across) + 1] for row in rows[min(down) : max(down) + 1]]
    words = [cell for row in inside for cell in row]
    if inside == rows or (all(words) and (0 in map(tile, words) or len(words) == 16)):
        return inside
    side = math.isqrt(count := sum(map(len, rows)))
    if side * side == count and len(rows) in (1, side):
        return rows
    if len(words) == 16 and len(inside) in (1, 4):
        return inside
    raise ValueError("blank cells at the edge may or may not be part of the board; write 0 in them")


# Hexadecimal exponents, with g for 16 and h for 17.

DIGITS = "0123456789abcdefgh"
HEXADECIMAL = re.compile(
    r"""\b(0x)?(
        \d{9} | \d{16}                          # 3x3 or 4x4 with no letter,
        | (?=\w*\d) (?=\d*[a-h]) [0-9a-h]{9,}   # a long word of both digits and letters,
        | ([0-9a-h]{4}[ /]){3} [0-9a-h]{4}      # or 4x4 with a word for each row.
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def _hexadecimal_rows(rows: Rows) -> Rows | None:
    """The digits of a board in one word, or in a word a row. None if the words may be tiles."""
    words = [word for row in rows for word in row if word]
    if not words or len(words) > len(rows) > 1:
        return None
    if len(words) == len(rows) == 1:
        return _square(list(_one_word(words[0])))
    lowered = [word.lower() for word in words]
    if not any(word.startswith("0") or not word.isdigit() for word in lowered):
        return None
    digits = [list(word) for word in (lowered[0].removeprefix("0x"), *lowered[1:])]
    if not all(len(row) > 1 and set(row) <= set(DIGITS) for row in digits):
        return None
    return digits if len(rows) > 1 or len(digits) == len(digits[0]) else None


def _check_no_number(words: list[str]) -> None:
    """A title such as 2048, or a score, would pass for a fifth row of hexadecimal exponents."""
    numbers = [word for word in (words[0], words[-1]) if re.fullmatch(r"[1-9]\d{3}", word)]
    if len(words) == 5 and numbers:
        raise ValueError(
            f"{numbers[0]} may be a title, a score or a fifth row of exponents; put # before it,"
            " or write the board on one line with '/' between its rows"
        )


def _one_word(word: str) -> str:
    if tile(word) is not None:
        raise ValueError(f"{word!r} is one tile, not a board; split rows by '/'")
    digits = word[2:] if word.lower().startswith("0x") else word
    if len(digits) < 4 or math.isqrt(len(digits)) ** 2 != len(digits):
        allowed = "rows split by '/', or 4, 9 or 16 hexadecimal exponents"
        _checks.refuse(f"a position of {len(digits)} characters", digits, allowed)
    return digits


def _from_hexadecimal(rows: Rows) -> Grid:
    for r, row in enumerate(rows, 1):
        for c, digit in enumerate(row, 1):
            if digit.lower() not in DIGITS:
                _checks.refuse(f"row {r}, column {c}", digit, "an exponent from 0 to 9 or a to h")
    return grid([[DIGITS.index(digit.lower()) for digit in row] for row in rows], exponents=True)


# The original game's saved state, which lists the cells by columns.


def _from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"broken JSON at character {error.pos + 1}: {error.msg}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply to be a saved game") from None


def _from_saved_game(game: Any) -> Grid:
    """A `gameState`, alone or within a dump of the browser's storage."""
    for wrapper in ("gameState", "grid"):
        if isinstance(game, Mapping) and wrapper in game:
            game = game[wrapper]
            game = _from_json(game) if isinstance(game, str) else game
    if not (isinstance(game, Mapping) and "cells" in game):
        _checks.refuse("a saved game", game, 'like {"grid": {"size": 4, "cells": [...]}}')
    columns = [
        _listed("a column of a saved game", column, "a list")
        for column in _listed("a saved game's cells", game["cells"], "a list of columns")
    ]
    size, lengths = game.get("size") or len(columns), [len(column) for column in columns]
    if any(str(length) != str(size) for length in [len(columns), *lengths]):
        raise ValueError(f"a saved game of size {size!r:.20} has columns of lengths {lengths[:16]}")
    return grid(
        [_saved_tile(column[y], x, y) for x, column in enumerate(columns)]
        for y in range(len(columns))
    )


def _saved_tile(saved: Any, x: int, y: int) -> Any:
    if saved is None:
        return 0
    place = {"x": x, "y": y}
    if not (isinstance(saved, Mapping) and saved.get("position", place) == place):
        _checks.refuse(f"the saved cell at x={x}, y={y}", saved, "null, or a tile with that place")
    return saved.get("value", saved)
