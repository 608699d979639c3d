"""Every kind of data file, as NumPy, SciPy, pandas, R and spreadsheets write it, must give the same numbers."""

import io
import json
import struct
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from conftest import PROGRAM

RNG = np.random.default_rng(0)
X = RNG.standard_normal((9, 3)).round(4)
Y = (RNG.random(9) + 0.5).round(4)
TABLE = np.column_stack([X, Y])
FRAME = pd.DataFrame(TABLE, columns=["a", "b", "c", "y"])
CSV = FRAME.to_csv(index=False)
BARE = FRAME.to_csv(index=False, header=False)

pytestmark = pytest.mark.usefixtures("sindex")


def assert_reads(words, x=X, y=Y):
    """The spectrum of 2 Xᵀ diag(y) X / n depends on every cell. Returns the notes."""
    command = [PROGRAM, "spectrum", "--all", "--json", "--data", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["settings"]["n"], result["settings"]["d"]) == x.shape
    expected = np.linalg.eigvalsh(2 * x.T * y @ x / len(y))[::-1]
    np.testing.assert_allclose(result["trials"][0]["eigenvalues"], expected, atol=1e-11 * expected[0])
    return done.stderr.replace("note: --json or --out gives every eigenvalue\n", "")


def write(content, name="data"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def saved(save, *arrays, **options):
    buffer = io.BytesIO()
    save(buffer, *arrays, **options)
    return buffer.getvalue()


def each_line(text, pattern):
    return "".join(pattern.format(line) + "\n" for line in text.splitlines())


def with_cell(text, line, column, cell):
    rows = [row.split(",") for row in text.splitlines()]
    rows[line - 1][column - 1] = cell
    return "\n".join(map(",".join, rows))


def from_r(corner, delimiter):
    rows = (delimiter.join([f'"{index + 1}"', *map(str, row)]) for index, row in enumerate(TABLE))
    return "\n".join([delimiter.join([*corner, '"a"', '"b"', '"c"', '"y"']), *rows])


SUMS = ",".join(f"{total:.2f}" for total in TABLE.sum(axis=0))
TEXTS = {
    "header": (CSV, ""),
    "no header": (BARE, "last column"),
    "labels first": (FRAME[["y", "a", "b", "c"]].rename(columns=str.upper).to_csv(index=False), ""),
    "label by another name": (FRAME[["a", "y", "b", "c"]].rename(columns={"y": "Target"}).to_csv(), "`Target`"),
    "unknown label name": (CSV.replace("y", "z"), "last column"),
    "tabs": (CSV.replace(",", "\t").replace("a", "dose 1"), ""),
    "pipes": (CSV.replace(",", " | "), ""),
    "decimal commas": (FRAME.to_csv(index=False, sep=";", decimal=","), ""),
    "quoted decimal commas": (FRAME.to_csv(index=False, decimal=","), ""),
    "decimal commas and spaces": (FRAME.to_csv(index=False, sep=" ", decimal=","), ""),
    "sep line": ("sep=:\n" + CSV.replace(",", ":"), ""),
    "quotes": (FRAME.rename(columns={"a": 'a,\n"b"'}).to_csv(index=False, quoting=1), ""),
    "BOM": (BARE.encode("utf-8-sig"), "last column"),
    "UTF-16": (CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"), ""),
    "Latin-1": (CSV.replace("a", "é").encode("latin-1"), "--encoding windows-1252"),
    "CR": (CSV.replace("\n", "\r"), ""),
    "minus signs": (CSV.replace("-", "−"), ""),
    "titles": ("Run 5,,,\nSamples,9,,\n,,,\n" + CSV, "lines 1 to 2"),
    "title without header": ("Results\n" + BARE, "line 1"),
    "margins": (",,,,,\n" + each_line(CSV, ",{},\n,,,,,"), ""),
    "footer": (CSV + "\nSource: the lab,,,\n", "footer from line 12"),
    "comments": ("# made today\n" + CSV.replace("\n", "\n# more\n", 3), ""),
    "savetxt": (saved(np.savetxt, TABLE), "last column"),
    "savetxt header": (
        saved(np.savetxt, TABLE[:, ::-1], delimiter=",", header="about\ny,c,b,a\nall in SI units"),
        "line 2",
    ),
    "savetxt header, other delimiter": (saved(np.savetxt, TABLE[:, ::-1], fmt="%9.4f", header="y,c,b,a"), "line 1"),
    "pandas index": (FRAME.set_axis([5, 3, 8, 1, 0, 2, 7, 6, 4]).to_csv(), "remarks: column 1"),
    "pandas index twice": (pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(), "Unnamed: 0"),
    "pandas index, no header": (FRAME.to_csv(header=False), "remarks: column 1"),
    "pandas names": (pd.DataFrame(TABLE).to_csv(index=False), "numbers on line 1"),
    "pandas names and index": (pd.DataFrame(TABLE).to_csv(), "remarks: column 1"),
    "pandas names and y": (pd.DataFrame(X).assign(y=Y).to_csv(index=False), "numbers on line 1"),
    "pandas concat": (pd.concat([pd.DataFrame(X), pd.Series(Y)], axis=1).to_csv(index=False), "numbers on line 1"),
    "write.csv": (from_r(['""'], ","), "index"),
    "write.table": (from_r([], " "), "index"),
    "ids": (FRAME.assign(sample_id=list("pqrstuvwx")).to_csv(index=False), "`sample_id`"),
    "remarks": (FRAME.assign(Remarks=["checked"] + [""] * 8).to_csv(index=False), "`Remarks`"),
    "index last": (FRAME.assign(**{"": range(9)}).to_csv(index=False), "column 5"),
    "index without a label": (FRAME.to_csv(index_label=False), "index"),
    "trailing delimiters": (each_line(BARE, "{},"), "empty cells"),
    "counter": (FRAME.rename_axis("Nr.").to_csv(), "`Nr.`"),
    "a sorted table's index": (
        FRAME.set_axis([5, 3, 9, 1, 0, 2, 7, 6, 4]).reset_index().to_csv(index=False),
        "`index`",
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_gives_its_numbers_and_notes_its_choices(name):
    content, note = TEXTS[name]
    notes = assert_reads(write(content))
    assert note in notes if note else not notes


def test_truth_values_and_thousands():
    x = np.array([[1, 1234.5], [0, 2000], [1, -3.25]])
    assert_reads(write("a;b;y\nTRUE;1.234,5;1\nFALSE;2.000;2\nTrue;-3,25;4\n"), x, np.array([1, 2, 4]))
    assert_reads(write('a,b,y\n1,"1,234.5",1\n0,"2,000",2\n1,-3.25,4\n'), x, np.array([1, 2, 4]))


def test_wavelengths_as_names():
    x = np.hstack([X, X**2])
    assert_reads(write(pd.DataFrame(x, columns=range(400, 460, 10)).assign(y=Y).to_csv(index=False)), x)


def test_a_decimal_mark_can_first_appear_late():
    table = np.random.default_rng(1).integers(1, 9, (1500, 3)).astype(float)
    table[-1, 0] = 2.5
    text = saved(np.savetxt, table, fmt="%g", delimiter=";").replace(b".", b",")
    assert_reads(write(text), table[:, :2], table[:, 2])


@pytest.mark.parametrize(
    "content, target",
    [(CSV, "b"), (CSV, "B"), (BARE, "2"), (saved(np.save, TABLE), "2"), (saved(np.savez, TABLE), "2")],
    ids=range(5),
)
def test_the_target_picks_a_column(content, target):
    assert_reads(f"{write(content)} --target {target}", TABLE[:, [0, 2, 3]], TABLE[:, 1])


LABELS = {
    "column": saved(np.savetxt, Y),
    "row": saved(np.savetxt, Y[None], delimiter=","),
    "series": pd.Series(Y).to_csv(),
    "series without index": pd.Series(Y).to_csv(index=False),
    "among others": CSV,
    "npy": saved(np.save, Y),
    "npy row": saved(np.save, Y[None]),
    "npz": saved(np.savez, Y),
    "mat": saved(scipy.io.savemat, {"b": Y}),
}


@pytest.mark.parametrize("name", LABELS)
def test_labels_in_a_second_file(name):
    for x in saved(np.save, X), saved(scipy.io.savemat, {"A": X}), pd.DataFrame(X).to_csv(), CSV:
        assert_reads(f"{write(x)} --labels {write(LABELS[name], 'labels')}")


UNRELATED = {"note": "text", "z": X + 1j, "cube": np.ones((9, 2, 2)), "info": {"a": 1}, "count": 9}


@pytest.mark.parametrize(
    "save",
    [
        lambda file, arrays: np.savez(file, **arrays),
        lambda file, arrays: np.savez_compressed(file, **arrays),
        lambda file, arrays: scipy.io.savemat(file, {**arrays, "s": scipy.sparse.eye(9)}),
        lambda file, arrays: scipy.io.savemat(file, arrays, do_compression=True, oned_as="column"),
    ],
)
def test_variables_are_found_among_others(sindex, save):
    assert not assert_reads(write(saved(save, {**UNRELATED, "x": X, "Y": Y})))
    assert "`b`" in assert_reads(write(saved(save, {**UNRELATED, "A": X, "b": Y})))
    assert "`A`" in assert_reads(write(saved(save, {"A": X, "x": X[0], "y": Y})))
    write(saved(save, {"X": X, "clean": Y + 1, "noisy": Y}))
    assert_reads("data --target noisy")
    assert "`clean` (" in sindex("run --data data", status=2)


@pytest.mark.parametrize("shape", [(7, 3), (700, 70), (20_000, 3), (9000, 50)])
@pytest.mark.parametrize("dtype", [">f8", "<f4", ">i2", "<u4"])
def test_columns_are_laid_down_in_rows(shape, dtype):
    table = np.asfortranarray(np.random.default_rng(1).integers(0, 100, shape), dtype=dtype)
    x, y = table[:, :-1].astype(float), table[:, -1].astype(float)
    assert_reads(write(saved(np.save, table)), x, y)
    assert_reads(write(saved(scipy.io.savemat, {"X": table[:, :-1], "y": y}, do_compression=True)), x, y)


def test_zip64(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    content = saved(np.savez, X=X, y=Y)
    assert b"PK\x06\x06" in content
    assert_reads(write(content))


def narrowed_mat(order, **arrays):
    """Doubles stored as bytes, as MATLAB saves whole numbers."""

    def element(kind, data):
        if len(data) <= 4:
            return struct.pack(order + "I", len(data) << 16 | kind) + data.ljust(4, b"\0")
        return struct.pack(order + "II", kind, len(data)) + data + bytes(-len(data) % 8)

    content = b"MATLAB 5.0 MAT-file".ljust(124) + struct.pack(order + "HH", 0x100, 0x4D49)
    for name, array in arrays.items():
        head = element(6, struct.pack(order + "II", 6, 0)) + element(5, struct.pack(order + "ii", *array.shape))
        content += element(14, head + element(1, name.encode()) + element(2, array.astype("u1").tobytes("F")))
    return content


@pytest.mark.parametrize("order", "<>")
def test_narrowed_and_small_mat_elements(order):
    x, y = np.array([[1, 200], [3, 4], [5, 7]]), np.array([1, 2, 9])
    write(narrowed_mat(order, X=x, y=y[None]))
    np.testing.assert_array_equal(scipy.io.loadmat("data", appendmat=False)["X"], x)
    assert_reads("data", x, y)


def test_logical_mat():
    assert_reads(write(saved(scipy.io.savemat, {"X": X > 0, "y": Y})), (X > 0) * 1.0)


def promising(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header)


def zipped(file, name, content):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, content)


def mat(x, **options):
    return saved(scipy.io.savemat, {"X": x, "y": Y}, **options)


REFUSALS = {
    "line 4, column 2 (`b`) is empty": with_cell(CSV, 4, 2, ""),
    "line 2, column 4 (`y`) is empty": with_cell(CSV, 2, 4, ""),
    "line 3, column 1 (`a`) holds `NA`": with_cell(CSV, 3, 1, "NA").replace("\n", "\r\n"),
    "line 3, column 1 (`a`) holds `#N/A`": with_cell(CSV, 3, 1, "#N/A"),
    "line 5, column 3 holds `-Inf`": with_cell(BARE, 5, 3, "-Inf"),
    "line 1 holds `1.2x`": with_cell(BARE, 1, 2, "1.2x"),
    "line 1, column 1 holds `NaN`": "NaN,NaN,NaN,NaN\n" + BARE,
    "line 11 has 3 cells": CSV + "1,2,3\n",
    "line 11 has 5 cells": CSV + "1,2,3,4,5\n",
    "has 4 cells, but line 1 has 3": "a,b,y\n" + BARE,
    "both look like a header": "a,b,c,y\nm,s,kg,V\n" + BARE,
    "write decimal commas as points": CSV.replace(".", ","),
    "has 3 cells, but line 1 has 2": "a,y\n1,234.5,3\n1,345.5,4\n",
    "table looks transposed": FRAME.T.to_csv(),
    "line 11 has words": CSV + "Second batch\n" + BARE,
    "line 11 is a summary": FRAME.to_csv() + f"Total,{SUMS}",
    "line 11 holds the sums": CSV + SUMS,
    "holds `Mittel`": FRAME.to_csv() + "Mittel,0,0,0,1",
    "could be 1234 or 1.234": "a\ty\n1,234\t5\n2,345\t7\n",
    "could be 1.234 or 1234": "a;y\n1.234;5\n2.345;7\n",
    "decimal mark differs": "a;y\n1,5;5\n2.25;7\n",
    "could each be the labels": CSV.replace("a", "y"),
    "quote that is not closed": with_cell(CSV, 3, 2, '"1'),
    "only one column": saved(np.savetxt, Y),
    "no rows of numbers": "a,b,y\n",
    "an empty file": "",
    "1,000,000 cells": "1," * 1_000_001,
    "save complex data as .npy, .npz or MAT": "1+2i,0.5-1i,3\n2-1i,1+1i,4\n0.5+0.5i,-1+2i,1\n",
    "which is complex": saved(np.savetxt, TABLE + 1j),
    "NaN at row 1, column 4": saved(np.save, np.column_stack([X, Y * np.nan])),
    "save the real part": saved(np.save, TABLE + 1j),
    "object array": saved(np.save, TABLE.astype(object)),
    "structured array": saved(np.save, FRAME.to_records()),
    "numpy.save is called twice": saved(np.save, X) + saved(np.save, Y),
    "promises 8000000000000 bytes": promising((10**6, 10**6)),
    "cut short": saved(zipped, "X.npy", promising((9, 10**18))),
    "save_npz": saved(scipy.sparse.save_npz, scipy.sparse.csr_matrix(X)),
    "full()": mat(scipy.sparse.csc_matrix(X)),
    "`X` is complex": mat(X + 1j),
    "a struct": saved(scipy.io.savemat, {"data": {"X": X, "y": Y}}),
    "more than two dimensions": mat(np.ones((9, 2, 2))),
    "transposed": mat(X.T),
    "`y` promises": mat(X)[:-8],
    "not a readable MAT file": mat(X, do_compression=True)[:-1] + b"?",
    "MAT 4": mat(X, format="4"),
    "MAT 7.3": b"MATLAB 7.0 MAT-file".ljust(124) + b"\0\x02IM",
    "Octave": "# Created by Octave 9\n# name: X\n1 2\n# name: y\n3 4\n",
    ".xlsx": saved(zipped, "xl/workbook.xml", ""),
    "binary file": bytes(range(256)),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals_name_the_cause(sindex, cause):
    write(saved(np.save, Y), "labels")
    labels = " --labels labels" if cause == "cut short" else ""
    assert cause in sindex(f"run --data {write(REFUSALS[cause])}{labels}", status=2)


def test_an_array_larger_than_memory_is_refused_from_its_header(sindex):
    with open("data", "wb") as file:
        file.write(promising((10**6, 10**6)))
        file.truncate(file.tell() + 8 * 10**12)
    message = sindex("run --data data", status=2)
    Path("data").unlink()
    assert "needs 8000.000 GB of memory" in message


@pytest.mark.parametrize(
    "x, labels, cause",
    [
        (saved(np.save, X.T), saved(np.save, Y), "transposed"),
        (saved(np.savetxt, X.T), saved(np.savetxt, Y), "transposed"),
        (saved(np.save, X), saved(np.savetxt, np.r_[0, Y]), "9 rows"),
        (saved(np.save, X), saved(np.savetxt, Y).replace(b".", b",").replace(b"e-01", b""), "decimal commas"),
        (pd.DataFrame(X).to_csv(), pd.Series(Y)[::-1].to_csv(), "another order"),
    ],
    ids=range(5),
)
def test_labels_that_do_not_go_with_x(sindex, x, labels, cause):
    assert cause in sindex(f"run --data {write(x)} --labels {write(labels, 'labels')}", status=2)


def test_a_sweep_finds_its_files_beside_it(sindex):
    Path("study").mkdir()
    np.save("study/x.npy", X)
    write(CSV, "study/y.csv")
    write('data = "x.npy"\nlabels = "y.csv"\ntarget = ["y", "a"]\nsteps = 3\ntrials = 1\n', "study/sweep.toml")
    sindex("sweep study/sweep.toml --out out")
    results = pd.read_csv("out/results.csv")
    assert sorted(results.target) == ["a", "y"] and results.norm.nunique() == 2
