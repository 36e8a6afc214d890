import io
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from oddsbook.twenty48 import _formats
from oddsbook.twenty48._board import Board
from oddsbook.twenty48._formats import read_boards

TILES = [[4, 2, 2, 0], [256, 64, 32, 8], [2048, 1024, 512, 8], [65536, 8192, 4096, 16]]
FLAT = [tile for row in TILES for tile in row]
BOARD = Board(TILES)
HEX = "21108653BA93GDC4"
SAVED = {
    "grid": {
        "size": 4,
        "cells": [
            [
                {"position": {"x": x, "y": y}, "value": TILES[y][x]} if TILES[y][x] else None
                for y in range(4)
            ]
            for x in range(4)
        ],
    },
    "score": 1234,
    "over": False,
}


def written(between=" ", end="\n", empty="0", cell="{}", row="{}"):
    cells = [[cell.format(tile) if tile else empty for tile in line] for line in TILES]
    return end.join(row.format(between.join(line)) for line in cells)


FORMS = [
    "4 2 2 _ / 256 64 32 8 / 2k 1K 512 8 / 64k 8k 4k 16",
    "4 2 2 –/256 64 32 8/2k 1k 512 8/65k\u00a08k 4k 16",
    *(written(between) for between in [" ", ",", ", ", ";", "\t", "|", " | "]),
    *(written(empty=empty, end=" / ") for empty in "0_.-"),
    written(",", empty=""),
    written(",", row=",{},"),
    written(";", cell="{},0"),
    written(",", cell='"{:,}"'),
    written(cell="{:.18e}"),  # as numpy.savetxt does
    written(end="\r\n"),
    written(end=" /\n"),
    written(",", end=";"),
    written(" | ", row="| {} |", end="\n+---+---+\n", empty=" "),
    written(end=" "),
    str(FLAT),
    str(TILES),
    str(BOARD.tiles),
    str(np.array(TILES)),
    repr(np.array(TILES, np.int32)),
    json.dumps(TILES, indent=1),
    HEX,
    HEX.lower(),
    f"0x{HEX}",
    "2110/8653/BA93/GDC4",
    "2110 8653 BA93 GDC4",
    json.dumps(SAVED),
    json.dumps(SAVED, indent=2),
    json.dumps(json.dumps(SAVED)),
    json.dumps({"bestScore": "9", "gameState": json.dumps(SAVED)}),
]


@pytest.mark.parametrize("text", FORMS)
def test_each_form_reads_alone_and_from_a_file(text):
    assert Board.parse(text) == BOARD
    assert read_boards(io.StringIO(text + "\n")) == [BOARD]


@pytest.mark.parametrize(
    "value",
    [FLAT, TILES, np.array(FLAT), np.array(TILES, float), pd.DataFrame(TILES), SAVED, BOARD],
)
def test_python_values(value):
    assert Board.parse(value) == BOARD


@pytest.mark.parametrize(
    ("text", "tiles"),
    [
        ("128k 131k / 32k 33k", [[131072, 131072], [32768, 32768]]),
        ("h100", [[131072, 2], [0, 0]]),
        ("120000003", [[2, 4, 0], [0, 0, 0], [0, 0, 8]]),
        ("array([[2, 0],\n       [4, 2]])", [[2, 0], [4, 2]]),
        ("16 / 32", [[16], [32]]),
        ("2,,\n,,\n,4,", [[2, 0, 0], [0, 0, 0], [0, 4, 0]]),
        ("2\t\t\n\t\t\n\t4\t", [[2, 0, 0], [0, 0, 0], [0, 4, 0]]),
        ("- - / 2 -", [[0, 0], [2, 0]]),
    ],
)
def test_other_shapes(text, tiles):
    assert Board.parse(text) == Board(tiles)
    assert read_boards(io.StringIO(text)) == [Board(tiles)]


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ("2 4 / 8 12", "row 2, column 2 must be a power of two.*'12'"),
        ("1 2 / 0 0", "row 1, column 1"),
        ("2 3k / 0 0", "row 1, column 2.*'3k'"),
        ("2 -2 / 0 0", "'-2'"),
        ("1024 2048 4096 8191", "'8191'"),
        ("2 2 2 / 2 2 / 2 2 2", "row 2 has 2 cells, but row 1 has 3"),
        ("2 4 8 16 32 64", "square number of cells, such as 16, not 6"),
        ("2048", "one tile, not a board"),
        (HEX[:-1], "15 characters"),
        (HEX[:-1] + "z", "row 4, column 4.*'z'"),
        ("2,,\n4,2,", "write 0"),
        ("", "no cells"),
        ("[[2, 4], [0, 2]", "brackets that match"),
        ('{"grid": ', "broken JSON at character 9"),
        ('{"grid": {"size": 2, "cells": [[null, null]]}}', "lengths"),
        ('{"cells": [[{"position": {"x": 1, "y": 0}, "value": 2}]]}', "x=0, y=0"),
        ('{"score": 4}', "a saved game must be"),
        ([[2, 2], 4], "row 2 must be a list"),
        ([[True, 2]], "True"),
        ([2.5, 0, 0, 0], "2.5"),
        ([float("nan"), 0, 0, 0], "nan"),
        (None, "a position must be"),
        ("2 " * 17 + "/", "at most 16 cells"),
        pytest.param("2 " * 60_000, "at most 100,000 characters", id="long"),
    ],
)
def test_faults_are_pointed_at_in_one_line(position, message):
    with pytest.raises(ValueError, match=message) as caught:
        Board.parse(position)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        f"{BOARD}\n{HEX}  # again\n",
        f"# two boards\n{written()}\n\n\n{written(',')}\n",
        f"Game 1\n{written()}\n\nGame 2\n{written()}",
        f"Game 2\nMove 4\n{written()}\n\nBoard after move 16\n{written()}",
        f"{written(',')}\n,,,\n{written(',')}",
        f"{json.dumps(SAVED)}\n{TILES}",
        json.dumps([TILES, SAVED], indent=1),
        json.dumps([FLAT, FLAT]),
        json.dumps([HEX, str(BOARD)]),
        f'id,Board,note\n1,{BOARD},a\n2,"{FLAT}",b\n',
        f"```json\n{json.dumps([FLAT, FLAT], indent=1)}\n```\n",
        f"board\n{HEX}\n\n{HEX}",
        pd.DataFrame([FLAT, FLAT]).add_prefix("c").to_csv(index=False),
    ],
)
def test_files_of_many_boards(text):
    assert read_boards(io.StringIO(text)) == [BOARD, BOARD]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "boards.txt"
    path.write_bytes(f"Partie préférée\r\n{written()}\r\n".encode(encoding))
    assert read_boards(path) == read_boards(str(path)) == [BOARD]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEX}\n\n{HEX}\n2 2 / 3 0", "line 4: row 2, column 1"),
        (f"E{HEX[1:-1]}Z\n{HEX}", "line 1: row 4, column 4"),
        (f"two 2 / 2 2\n{HEX}", "line 1: row 1, column 1"),
        (f"x x x x\n{written()}", "lines 1 to 5: row 1, column 1"),
        (f"{written()}\n{written()}", "lines 1 to 8: put a blank line"),
        (written(end="\n\n"), "line 1: .* could be a row or a board"),
        (json.dumps([FLAT, FLAT[1:]]), "board 2: .*not 15"),
        (f"#REF!{written(',')[1:]}", "row 1, column 1 .*#REF!"),
        (f"id,board\n1,to come\n2,{HEX}", "line 2"),
        (f"id,board\n1,{HEX}\n2,", "line 3: the board has no cells"),
        (
            pd.DataFrame([FLAT]).add_prefix("c").sort_index(axis=1).to_csv(),
            "line 1: .* out of order",
        ),
        ("# nothing\n", "no board"),
        ("PK\3\4\0\0", "not plain text"),
    ],
)
def test_faults_in_files_name_the_line(text, message):
    with pytest.raises(ValueError, match=message):
        read_boards(io.StringIO(text))


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"cannot read .*nowhere"):
        read_boards(tmp_path / "nowhere")
    monkeypatch.setattr(_formats, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="at most"):
        read_boards(io.StringIO(HEX))


@pytest.mark.parametrize("blank", ['""', '"",""'])
def test_a_spreadsheets_quoted_blank_row_is_blank(blank):
    text = f"My games\n{blank}\nboard\n2 2 / _ 4\n{blank}\n8 _ / _ 2\n"
    assert read_boards(io.StringIO(text)) == [Board.parse("2 2 / _ 4"), Board.parse("8 _ / _ 2")]


GRID = written()
PANDAS = pd.DataFrame({"board": [GRID, GRID], "score": [1, 2]})


@pytest.mark.parametrize(
    "text",
    [
        f"id,board\n#1,{BOARD}\n2,{BOARD}\n",
        f"#,board\n1,{BOARD}\n# a comment, with a comma\n2,{BOARD} # again\n",
        f"name,board\nGame #1,{BOARD}\nGame #2,{BOARD}\n",
        f"board,note\n{BOARD},hard; lost | twice\n#{BOARD},left out\n{BOARD},x\n",
        f"My games\nnote;board\nhard, lost;{written(',', '/')}\nnote;board\n;{FLAT}\n",
        f"| # | Board |\n|---|---|\n| 1 | {BOARD} |\n| 2 | {HEX} |\n",
        f"{BOARD}\nid,board\n1,{BOARD}\n",
        PANDAS.to_csv(),
        PANDAS.to_csv(index=False, sep="\t"),
        PANDAS.board.to_csv(index=False),
        PANDAS.to_json(orient="records"),
        PANDAS.to_json(orient="records", lines=True),
        json.dumps([{"board": str(BOARD), "moves": []}] * 2),
        pd.DataFrame([FLAT, FLAT]).to_csv(index=False),
        pd.DataFrame([FLAT, FLAT]).to_csv(),
        f"{pd.DataFrame(TILES).to_csv()}\n{pd.DataFrame(TILES).to_csv(index=False)}",
        f"Game #1\n{GRID}\n\nGame #2\n-- -- -- --\n{GRID}\n-- -- -- --",
    ],
)
def test_tables_lose_no_row(text):
    assert read_boards(io.StringIO(text)) == [BOARD, BOARD]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEX} hard\n{HEX}", "line 1: .*put # before a note"),
        ("2,4,8\n2,#DIV/0!,8\n4,8,16", "row 2, column 2.*#DIV/0!"),
        pytest.param("2," * 70_000, "line 1: .*at most 100,000 characters", id="long"),
        (f"my hardest game of last week was 2 2 / _ 4\n{HEX}", "line 1"),
        (f"{HEX}\nGame #2: {BOARD}", "line 2"),
        (f"#1,{BOARD}\n{BOARD}", "line 1"),
        (f"id,board\n#1,2 2 2 / 2 3 2\n2,{BOARD}", "line 2: row 2, column 2"),
        (f'board,note\n{BOARD},"hard\n{BOARD},easy', "line 2: a quote is left open"),
        (f'board,note\n"{GRID}",a\n2 3 / 4 4,b', "line 6"),
        ("-- -- --\n 2  4  8\n 4  8 16", "a border or empty cells"),
        ("2 4 8\n-- -- --\n4 8 16", "a border or empty cells"),
        ("empty,empty,2\n2,4,8\n4,8,16", "row 1, column 1"),
        ("[[2, 4, 8, 2, 4, 2, 0, 0, 0]]", "3x3 board or one row"),
        ("4,9,1,0,6,8,0,1,4,7,0,0,3,2,0,0", "exponents=True"),
    ],
)
def test_what_may_hold_a_board_is_never_passed_over(text, message):
    with pytest.raises(ValueError, match=message):
        read_boards(io.StringIO(text))


def test_missing_values_are_empty_cells():
    text = "NaN,NaN,2\n2,4,8\n4,8,16"
    assert read_boards(io.StringIO(text)) == [Board.parse("_ _ 2 / 2 4 8 / 4 8 16")]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2,3,4,0,0,0,1,1,1,1,16,10,0,0",
        "0 1 2 3\n4 _ _ _\n1 1 1 1\n16 10 _ _",
        "0,1,2,3\n0,1,2,3\n4,0,0,0\n1,1,1,1\n16,10,0,0",
        "[[0, 1, 2, 3], [4.0, 0, 0, 0], [1, 1, 1, 1], [16, 10, 0, 0]]",
        "012340001111ga00",
    ],
)
def test_cells_as_exponents(text):
    board = Board.parse("_ 2 4 8 / 16 _ _ _ / 2 2 2 2 / 64k 1k _ _")
    assert read_boards(io.StringIO(text), exponents=True) == [board]


def test_numbered_columns_are_a_header_unless_they_can_be_exponents():
    text = "0,1,2,3\n2,2,4,0\n0,0,2,8"
    assert read_boards(io.StringIO(text)) == [Board.parse("2 2 4 _ / _ _ 2 8")]
    with pytest.raises(ValueError, match="line 1 may number the columns or hold exponents"):
        read_boards(io.StringIO(text), exponents=True)
    for plain in ("_" + text[1:], text.replace("\n", " / "), "[[0,1,2,3],\n[2,2,4,0],\n[0,0,2,8]]"):
        assert read_boards(io.StringIO(plain), exponents=True)[0].shape == (3, 4)


def test_a_tile_is_no_exponent():
    with pytest.raises(ValueError, match="row 2, column 1 must be an exponent"):
        read_boards(io.StringIO("1 2 / 64 0"), exponents=True)


def read(text, exponents=False):
    return read_boards(io.StringIO(text), exponents=exponents)


@pytest.mark.parametrize("exponents", [False, True])
@pytest.mark.parametrize("shape", [(4, 4), (3, 4), (4, 3), (3, 3), (2, 4)])
@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda table: str(table).strip(),
        lambda table: str(table.add_prefix("c")),
        pd.DataFrame.to_csv,
        lambda table: table.rename(index=float, columns=float).to_csv(),
        lambda table: table.add_prefix("c").to_csv(sep="\t"),
        lambda table: table.set_axis(table.index + 1).add_prefix("V").to_csv(quoting=1),  # R
    ],
)
def test_row_numbers_are_no_tiles(save, shape, exponents):
    cells = np.reshape(BOARD.exponents if exponents else FLAT, (4, 4))[: shape[0], : shape[1]]
    board = Board.parse(cells, exponents=exponents)
    assert read(save(pd.DataFrame(cells)), exponents) == [board]


POWERS = pd.DataFrame(np.reshape(BOARD.exponents, (4, 4)))


@pytest.mark.parametrize(
    "text",
    [
        POWERS.to_csv(header=False),
        POWERS.to_string(header=False),
        POWERS.add_prefix("c").to_csv(index_label="row"),
        str(POWERS.set_axis([4, 5, 6, 7])),
    ],
)
def test_what_may_be_row_numbers_is_refused(text):
    with pytest.raises(ValueError, match="row numbers"):
        read(text, exponents=True)


def test_only_a_first_column_too_many_is_taken_for_row_numbers():
    with pytest.raises(ValueError, match="row numbers"):
        Board.parse(POWERS.to_csv(), exponents=True)
    rising = "My best game\n0 1 0 0\n1 0 0 0\n2 0 0 0\n3 0 0 0"
    assert read(rising, exponents=True) == [Board.parse("_ 2 _ _ / 2 _ _ _ / 4 _ _ _ / 8 _ _ _")]
    assert read("0 1 0 0 0 / 1 0 0 0 0", exponents=True)[0].shape == (2, 5)


@pytest.mark.parametrize("units", ["-,-,-,-", "–,–,–,–", "NA,NA,NA,NA", "pts,pts,pts,pts"])
@pytest.mark.parametrize(
    "rows", [written(","), written(",", empty="-"), "2,0,0,2\n4,8,16,4\n2,4,8,16"]
)
def test_a_row_of_units_is_never_a_row_of_the_board(units, rows):
    with pytest.raises(ValueError, match=r"^lines? 2\b"):
        read(f"c1,c2,c3,c4\n{units}\n{rows}")


def test_a_row_of_dashes_is_no_board_among_flat_ones():
    names, rows = pd.DataFrame([FLAT, FLAT]).add_prefix("c").to_csv(index=False).split("\n", 1)
    with pytest.raises(ValueError, match=r"^line 2:"):
        read(f"{names}\n{','.join('-' * 16)}\n{rows}")


def test_an_empty_top_row_under_a_title_is_a_row():
    board = Board.parse("_ _ _ / 2 _ _ / 4 8 _")
    assert read("My game\n- - -\n2 - -\n4 8 -") == [board]
    assert read("My game - lost\n,,\n2,,\n4,8,") == [board]
    assert read("My game,,\n,,\na,b,c\n,,\n2,,\n4,8,") == [board]
    assert read("0,1,2\n,,\n2,,\n4,8,") == [board]


@pytest.mark.parametrize("between", ["; ", ", ", " | ", "\t"])
@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_two_rows_of_eight_are_not_folded_into_four(form, between):
    rows = ["2 0 0 2 4 8 16 4", "2 0 0 0 4 4 4 4"]
    if (form, between) == ("[{}]", "\t"):
        between = "\n "
    with pytest.raises(ValueError, match="for a 2x8 board, split the rows by '/'"):
        Board.parse(form.format(between.join(rows)))
    assert read(" / ".join(rows)) == read("\n".join(rows)) == [Board(map(str.split, rows))]


def test_a_flat_list_may_be_wrapped_anywhere_after_a_comma():
    assert Board.parse(f"{str(FLAT[:8])[:-1]},\n {str(FLAT[8:])[1:]}") == BOARD


@pytest.mark.parametrize("score", ["Score: 1200", "score 1024\nBest: 2,048", "Score,16,,"])
@pytest.mark.parametrize("board", [GRID, written(","), str(BOARD), str(np.array(TILES))])
def test_a_score_under_a_board_is_passed_over(board, score):
    assert read(f"My game\n{board}\n{score}\n\n{board}\n{score}") == [BOARD, BOARD]


def test_a_score_may_follow_each_line_of_boards():
    assert read(f"{BOARD}\nScore: 4\n{HEX}\nScore: 8") == [BOARD, BOARD]


@pytest.mark.parametrize(
    "last", ["two 2 4 8", "2 four 4 8", "x x x x", "none nil nil 2", "#REF!,,,", "then 2 2 / _ 4"]
)
def test_a_mistyped_last_row_is_no_note(last):
    with pytest.raises(ValueError, match=r"^line"):
        read(f"2 2 4 8\n4 8 16 32\n8 4 2 2\n{last}")


def test_exponents_among_words_are_not_passed_over():
    with pytest.raises(ValueError, match="line 2"):
        read("1 3 / 5 7\nand then the next one was 1 3 / 5 9", exponents=True)


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\n", b",\n"])
def test_millions_of_blank_lines_are_refused_in_little_memory(end):
    read(HEX)  # The decoder is imported on first use.
    file = io.BytesIO(end * (_formats.MAX_BYTES // len(end)))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="at most 1,000,000 lines"):
            read_boards(file)
        assert tracemalloc.get_traced_memory()[1] < 5 * _formats.MAX_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("padding", [1, 5, 8, 12, 20])
def test_a_grid_in_a_wide_sheet_is_one_board(padding):
    assert read(written(",", row="{}" + "," * padding)) == [BOARD]


def test_flat_boards_may_leave_their_empty_cells_blank():
    boards = [Board.parse("2 _ _ / 2 4 8 / 16 4 _"), Board.parse("_ _ 4 / 2 4 8 / 16 4 2")]
    assert read("2,,,2,4,8,16,4,\n,,4,2,4,8,16,4,2") == boards


@pytest.mark.parametrize("title", ["=== Game 1 ===", "Best game of 2048", "棋盘"])
def test_a_title_may_be_as_wide_as_the_board(title):
    assert read(f"{title}\n2 _ _ 4\n4 8 _ 2") == [Board.parse("2 _ _ 4 / 4 8 _ 2")]


@pytest.mark.parametrize("text", ["2048\nEDC1\nBA91\n8761\n0110", "EDC1\nBA91\n8761\n0110\n5320"])
def test_a_number_beside_hexadecimal_rows_is_not_taken_for_a_fifth(text):
    with pytest.raises(ValueError, match="may be a title, a score or a fifth row"):
        Board.parse(text)
    assert Board.parse(text.replace("\n", "/")).shape == (5, 4)
