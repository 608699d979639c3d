"""Tables as instruments save them give θ, or a message whose flags then do."""

import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from conftest import PROGRAM

CASES = Path(__file__).parent / "cases"
TABLE = np.loadtxt(CASES / "wavelengths.csv", delimiter=",", skiprows=1)
X, Y = TABLE[:, :2], TABLE[:, 2]
THETA = [2, -1]
# One or more flags in a row, as a message spells them.
FLAGS = re.compile(r"(?: ?--(?:(?:skip|encoding|columns) [\w:,-]*\w|header(?:=[\w:]+)?|drop-missing))+")

pytestmark = pytest.mark.usefixtures("sindex")


def lines(pattern="{},{},{}", table=TABLE):
    """A line for each row. `{at}` counts them from 1, and `{name}` is a whole number that does not."""
    return "".join(pattern.format(*row, at=at, name=at * at + 2) + "\n" for at, row in enumerate(table, 1))


def write(files):
    for name, content in files.items():
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def saved(save, *arrays, **named):
    buffer = io.BytesIO()
    save(buffer, *arrays, **named)
    return buffer.getvalue()


def start(words):
    return subprocess.run([PROGRAM, *words.split(), "--json"], capture_output=True, text=True)


def fitted(words, rows=12, theta=THETA):
    done = start(f"fit {words}")
    assert done.returncode == 0, done.stderr
    fit = json.loads(done.stdout)
    assert (fit["verdict"], fit["n"]) == ("recovered", rows)
    np.testing.assert_allclose(fit["theta"], theta, atol=1e-9)
    return fit | {"notes": done.stderr}


def remedies(words, cause):
    done = start(words)
    assert done.returncode == 2 and cause in done.stderr, done.stderr
    return [flags.strip() for flags in FLAGS.findall(done.stderr.partition(";")[2])]


@pytest.mark.parametrize(
    "name, columns, theta, note",
    [
        ("units-row.csv", ["a", "b"], THETA, "skipped line 2 as units"),
        ("logger.lvm", ["a", "b"], THETA, "skipped lines 1 to 9"),
        ("percent-header.txt", ["a", "b"], THETA, "comment on line 2"),
        ("wavelengths.csv", ["400", "410"], THETA, "numbers on line 1"),
        ("dose.csv", ["dose", "b"], [0.5, 1], "kept column 1 (`dose`)"),
        ("windows-1252.csv --encoding windows-1252", ["T (°C)", "Größe"], THETA, "`intensité`"),
        ("logger.lvm --skip 9 --header --columns b,a", ["b", "a"], [-1, 2], ""),
        ("units-row.csv --header", ["a", "b"], THETA, "skipped line 2 as units"),
        ("units-row.csv --skip 2", ["x1", "x2"], THETA, "last column"),
        ("percent-header.txt --header", ["a", "b"], THETA, "comment on line 2"),
    ],
)
def test_the_cases_give_theta_and_their_names(name, columns, theta, note):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)
    fit = fitted(name, theta=theta)
    assert fit["columns"] == columns and note in fit["notes"]


def test_a_row_that_starts_with_an_error_is_refused_or_keeps_its_place():
    shutil.copytree(CASES, ".", dirs_exist_ok=True)
    words = "train.csv --predict new-rows.csv --out fit"
    (flag,) = remedies(f"fit {words}", "line 3, column 1 (`a`) holds `#N/D`")

    fit = fitted(f"{words} {flag}", 5, [2, 1])
    assert fit["predictions"] == pytest.approx([4, None, 49]) and "row 2" in fit["notes"]
    np.testing.assert_allclose(pd.read_csv("fit/predictions.csv").y, [4, np.nan, 49])


PREAMBLE = "Rig 7\n3,12,1\n0.5,0.5\n"
HEADED = "a,b,y\n" + lines()
GAPPED = np.insert(TABLE, 4, [np.nan, 1, 1], axis=0)
# The cause, the file, and the flags that its message recommends. Each of them must give θ.
REMEDIES = {
    "units or names": ("both look like a header", "a,b,y\nm,s,kg\n" + lines(), ["--header", "--skip 1"]),
    "units under a title": ("both look", "A,B,C\n\na,b,y\nm,s,kg\n" + lines(), ["--skip 2 --header", "--skip 3"]),
    "dashes as units": ("line 1 and line 2", "a,b,y\n-,-,-\n" + lines(), ["--header"]),
    "a 1 as a unit": ("line 2", "a,b,y\nV,1,mW\n" + lines(), ["--header"]),
    "two rows of units": ("line 1 and line 3", "a,b,y\nm,s,kg\nAvg,Min,Max\n" + lines(), ["--header", "--skip 2"]),
    "numbers above a header": ("line 4", PREAMBLE + HEADED, ["--skip 3"]),
    "settings and no header": ("line 1", "Rate,100\nGain,2\n" + lines(), ["--skip 2"]),
    "a line of sizes": ("line 1 has 2 cells", "12 2\n" + lines("{} {} {}"), ["--skip 1"]),
    "numbers and units": ("line 1 and line 2", "400,410,y\nnm,um,mW\n" + lines(), ["--header", "--skip 1"]),
    "dates": ("(`day`)", "day,a,b,y\n" + lines("2024-01-{at:02},{},{},{}"), ["--columns a,b"]),
    "words last": ("(`state`)", "a,b,counts,state\n" + lines("{},{},{},ok"), ["--columns a,b"]),
    "an empty column": ("is empty", "a (V),c,b (V),y\n" + lines("{},,{},{}"), ["--columns 1,3"]),
    "dates and a gap": ("column 1", lines("5/{at},{},{},{}", GAPPED), ["--columns 2-3 --drop-missing"]),
    "a gap": ("line 5, column 1", lines(table=GAPPED), ["--drop-missing"]),
    "a gap in .npy": ("row 5, column 1", saved(np.save, GAPPED), ["--drop-missing"]),
    "a gap in .npz": ("row 5, column 1", saved(np.savez, X=GAPPED[:, :2], y=GAPPED[:, 2]), ["--drop-missing"]),
    "a gap in MAT's y": ("`y`", saved(scipy.io.savemat, {"X": [[1, 1], *X], "y": [np.nan, *Y]}), ["--drop-missing"]),
    "names in Windows-1252": ("not UTF-8", (CASES / "windows-1252.csv").read_bytes(), ["--encoding windows-1252"]),
    "UTF-16 with no mark": ("byte-order mark", HEADED.encode("utf-16le"), ["--encoding utf-16le"]),
}


@pytest.mark.parametrize("name", REMEDIES)
def test_each_flag_that_a_message_recommends_works(name):
    cause, content, expected = REMEDIES[name]
    write({"data": content})
    # A fit codes words and dates, or leaves them out.
    is_of_words = expected[0].startswith("--columns")
    found = remedies("run --data data" if is_of_words else "fit data", cause)
    assert found == expected
    for flags in found:
        fitted(f"data {flags}")


@pytest.mark.parametrize("title", ["", "Rig,A,B,C\n\n"])
def test_a_word_among_the_first_numbers_may_be_a_name(title):
    write({"data": title + "400,410,counts\n" + lines()})
    (skip,) = remedies("fit data", "line 3 has 3 cells") if title else [""]
    as_names, _ = remedies(f"fit data {skip}", "holds `counts`")
    assert fitted(f"data {skip} {as_names}")["columns"] == ["400", "410"]


def test_only_the_user_knows_whether_unquoted_numbers_name_the_rows():
    write({"data": "a b y\n" + lines("{name} {} {} {}")})
    as_row_names, _ = remedies("fit data", "line 2 has 4 cells")
    assert fitted(f"data {as_row_names}")["columns"] == ["a", "b"]


@pytest.mark.parametrize("row, flags", [("{at} {2}", ""), ("{name} {2}", "--target 2")], ids=["a name", "a title"])
def test_one_word_above_two_columns_names_the_second_if_the_first_counts_the_rows(row, flags):
    write({"x": lines("{},{}"), "y": "y\n" + lines(row)})
    assert ("as a title" in fitted(f"x y {flags}")["notes"]) == bool(flags)


def test_only_the_user_knows_whether_outlying_numbers_are_names():
    write({"data": "400,410,420\n" + lines()})
    as_names, as_sample = remedies("fit data", "line 1 has numbers in order")
    assert fitted(f"data {as_names}")["columns"] == ["400", "410"]
    assert json.loads(start(f"fit data {as_sample}").stdout)["n"] == 13


@pytest.mark.parametrize(
    "content, theta",
    [
        ("2,4,6\n" + lines(), THETA),
        ("day,a,b,y\n" + lines("{at},{},{},{}"), THETA),
        (lines("{at},{},{},{}"), THETA),
        (lines(table=[(dose, b, (0.5 * dose + b) ** 2) for dose, b in enumerate(X[:, 0])]), [0.5, 1]),
    ],
    ids=["names like a sample", "an index with a name", "an index from 1", "a dose from 0"],
)
def test_each_flag_that_a_note_recommends_works(content, theta):
    write({"data": content})
    (flags,) = FLAGS.findall(start("fit data").stderr)
    fitted(f"data {flags}", theta=theta)


@pytest.mark.parametrize("header", ['"a" "b" "y"\n', ""])
@pytest.mark.parametrize("name", ['"{name}"', '"plot {at}"'])
def test_quoted_row_names_of_r_are_no_feature(header, name):
    write({"data": header + lines(name + " {} {} {}")})
    fitted("data")


def test_what_octave_appends_is_read_as_octave_loads_it_or_named():
    first, later = saved(scipy.io.savemat, {"X": X, "y": Y + 1}), saved(scipy.io.savemat, {"y": Y})
    write({"data.mat": first + later[128:], "data.txt": lines("{} {}") + lines("{2}")})
    fitted("data.mat")
    assert "save -append" in start("fit data.txt").stderr


def without(values, *rows, mark):
    return [mark if at in rows else value for at, value in enumerate(values)]


@pytest.mark.parametrize("empty_row, no_label", [("NA,1", "#N/D"), (",", ""), ("#####,2", '""')])
def test_x_and_its_labels_lose_the_same_rows(empty_row, no_label):
    x = without(lines("{},{}").split(), 2, mark=empty_row)
    y = without(map(str, Y), 7, mark=no_label)
    write({"x": "\n".join(["a,b", *x]), "y": "\n".join(["y", *y])})

    assert remedies("fit x y", "y: ") == ["--drop-missing"]
    assert "2 of 12 rows for a missing value: row 3, row 8" in fitted("x y --drop-missing", 10)["notes"]


@pytest.mark.parametrize(
    "cell, cause", [("1.2x", "not a number"), ("inf", "not finite"), ("1,1", "has 4 cells")], ids=range(3)
)
def test_only_missing_values_are_dropped(cell, cause):
    write({"data": f"{HEADED}NA,1,1\n{cell},1,1\n"})
    assert remedies("fit data --drop-missing", cause) == []


def test_totals_are_noticed_above_a_gap():
    write({"data": lines(table=[*GAPPED, np.nansum(GAPPED, axis=0)])})
    remedies("fit data --drop-missing", "holds the sums")


NEW = "1,0\n0,3\n3,1\n2,1\n"
# The files, the flags that fail with them, and the cause.
COMPANIONS = {
    "a preamble in the data only": ({"x": PREAMBLE + HEADED, "new": "a,b\n" + NEW}, "", "line 4"),
    "a preamble in the new rows only": ({"x": HEADED, "new": "Rate,100,2\n" + NEW}, "", "line 2"),
    "a skip that takes new rows": ({"x": PREAMBLE + HEADED, "new": "a,b\n" + NEW}, "--skip 3", "may take a row"),
    "a skip that takes their header": ({"x": "Rig\n" + HEADED, "new": "a,b\n" + NEW}, "--skip 1", "or the header"),
    "numbers as their names": ({"x": "5,7,y\n" + lines(), "new": "5,7\n" + NEW}, "", "could be a sample"),
    "one file in Windows-1252": (
        {"x": HEADED.replace("a", "é"), "new": f"é,b\n{NEW}".encode("cp1252")},
        "",
        "not UTF-8",
    ),
    "a header in X only": ({"x": "3,5\n" + lines("{},{}"), "y": lines("{2}"), "new": NEW}, "y --header", "11 labels"),
}


@pytest.mark.parametrize("name", COMPANIONS)
def test_a_flag_for_one_file_does_not_cut_another(name):
    files, given, cause = COMPANIONS[name]
    write(files)
    words = f"x {given} --predict new"
    words += " " + remedies(f"fit {words}", cause)[0]
    if "y" in files:
        words += " " + remedies(f"fit {words}", "could be a sample")[1]
    np.testing.assert_allclose(fitted(words)["predictions"], [4, 9, 25, 9])


def test_a_byte_order_mark_exempts_its_file_from_the_encoding():
    write({"x": HEADED.replace("a", "é").encode("cp1252"), "new": f"é,b\n{NEW}".encode("utf-8-sig")})
    np.testing.assert_allclose(fitted("x --encoding cp1252 --predict new")["predictions"], [4, 9, 25, 9])


@pytest.mark.parametrize(
    "new", ["Mon,1,9,0,7\nTue,3,9,1,7\n", "Mon,1,9,0\nTue,3,9,1\n", "0,1\n1,3\n", "a,c,b\n1,x,0\n3,x,1\n"], ids=range(4)
)
def test_new_rows_follow_the_chosen_columns(new):
    write({"data": "day,a,junk,b,y\n" + lines("Mon,{},{name},{},{}"), "new": new})
    fit = fitted("data --columns b,2 --predict new", theta=[-1, 2])
    assert fit["columns"] == ["b", "a"] and fit["predictions"] == pytest.approx([4, 25])


def test_columns_of_a_variable_are_numbered():
    np.savez("data.npz", X=np.column_stack([np.full(12, np.nan), X]), y=Y, theta_star=[1, 2, -1])
    assert fitted("data.npz --columns 2-3")["error_sq"] is None


@pytest.mark.parametrize(
    "words, cause",
    [
        ("fit data.npy --skip 1", "--skip describes text"),
        ("fit data.npy --header --predict data.npy", "`header`: describes text"),
        ("run --data data.npy --encoding latin1", "--encoding describes text"),
        ("fit data --skip labels:1", "`labels:` names no text file"),
        ("fit data --skip 13", "leaves no rows"),
        ("fit data --skip -1", "whole number"),
        ("fit data --encoding klingon", "no encoding is named"),
        ("fit data --header=2", "true, false or auto"),
        ("fit data --columns a,c", "no column is named `c`"),
        ("fit data --columns a,1", "twice"),
        ("fit data --columns y", "only the labels"),
        ("fit data.npy --columns a", "there is no header"),
        ("run --drop-missing", "there is no data file"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(sindex, words, cause):
    write({"data": HEADED, "data.npy": saved(np.save, TABLE)})
    assert cause in sindex(words, status=2)


MESSY = ("1,2,3,4\nday,400,410,é\n" + lines("Mon,{},{},{}", GAPPED)).encode("cp1252")
STORED = {"encoding": "windows-1252", "skip": 1, "header": True, "columns": "400,410", "drop_missing": True}


@pytest.mark.parametrize("command", ["run --steps 5", "spectrum"])
def test_run_and_spectrum_take_the_flags_and_record_only_those_given(sindex, command):
    write({"clean": HEADED, "messy": MESSY})
    clean = sindex(f"{command} --data clean --skip 0")
    messy = sindex(f"{command} --data messy --encoding cp1252 --skip 1 --header --columns 400,410 --drop-missing")
    assert messy["trials"] == clean["trials"]
    assert messy["settings"] == clean["settings"] | STORED | {"data": "messy"}
    assert all(clean["settings"][key] is None for key in STORED)


def test_the_keys_of_a_sweep_are_part_of_a_cell(sindex):
    keys = 'encoding = "cp1252"\nskip = 1\nheader = true\ndrop_missing = true\ndata = "messy"\n'
    series = '[[series]]\nlabel = "{}"\n{}\n'.format
    grid = series("clean", 'data = "clean"') + series("both", keys + "columns = [400, 410]")
    grid += series("each", keys + 'columns = [["400"], ["410"]]\ntarget = "é"')
    write({"clean": HEADED, "messy": MESSY, "sweep.toml": "steps = 5\n" + grid})

    assert "messy: left out 1 of 13 rows" in start("sweep sweep.toml --out out").stderr
    results = pd.read_csv("out/results.csv", dtype={"columns": str}).fillna({"columns": ""})
    assert list(results["columns"]) == ["", "400,410", "400", "410"] and list(results.d) == [2, 2, 1, 1]
    assert results.norm[0] == results.norm[1]
    assert len({cell["digest"] for cell in json.loads(Path("out/sweep.json").read_text())["cells"]}) == 4
    assert sindex("sweep sweep.toml --out out --merge")["done"] == 4
