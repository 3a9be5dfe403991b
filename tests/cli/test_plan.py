import csv
import itertools
from pathlib import Path

import pytest

CLEAN = "id,lower,upper,size\na,0,2,4\nb,1,3,2\n"
PLAN = "id,lower,upper,size,offset\na,0,2,4,0\nb,1,3,2,4\n"


def plan(ferrule, text, *flags, status=0):
    Path("in.csv").write_bytes(text.encode())
    return ferrule.run("plan", "in.csv", *flags, status=status)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        PLAN,
        CLEAN + "Total,1,5,6\n",
        CLEAN + "TOTAL,,,6\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Buffers, March\n\nID, Lower, UPPER, "Size",\n,,,\n"a", 0, 2, 4,\n\nb,1,3,2',
    ],
)
def test_files_as_people_save_them(ferrule, text):
    assert plan(ferrule, text).stdout == PLAN


def test_other_columns_are_kept_and_alignment_is_honoured(ferrule):
    text = 'size,note,alignment,upper,lower,id\n4,"x, ""y""",,2,0,a\n3,,8,3,1,b\n3,,8,3,1,c\n'
    rows = list(csv.DictReader(plan(ferrule, text).stdout.splitlines()))
    assert rows[0]["note"] == 'x, "y"'
    assert sorted(int(row["offset"]) for row in rows[1:]) == [0, 8]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('c,0,1,"1,024"', "line 4: size is '1,024'"),
        ("c,0,1,1.000", "size is '1.000'"),
        ("c,0,1,1,024", "5 cells but the header has 4"),
        ("c,0,1,-1", "must be at least 0"),
        ("c,2,1,1", "less than lower"),
        ("c,,,6", "lower is ''"),
        ("c,0,1,1.02E+03", "plain digits"),
        ("a,0,1,1", "'a' is also on line 2"),
        ('"c,0,1,1', "never closed"),
    ],
)
def test_bad_rows_are_named(ferrule, row, cause):
    assert cause in plan(ferrule, CLEAN + row, status=2).stderr


def test_numbers_as_spreadsheets_write_them_and_a_buffer_called_sum(ferrule):
    done = plan(ferrule, "id,lower,upper,size\na,0.0,2.00,1.0240E+03\nb,0,2,1\nsum,0,2,1025\n")
    assert "3 buffers, height 2050" in done.stderr


def test_no_fit_leaves_the_old_plan(ferrule):
    plan(ferrule, CLEAN, "--capacity=6", "-o", "out.csv")
    assert (
        "no plan fits in 5 bytes"
        in plan(ferrule, CLEAN, "--capacity=5", "-o", "out.csv", status=1).stderr
    )
    assert Path("out.csv").read_text() == PLAN


@pytest.mark.parametrize("name", "ABCDEF")
def test_the_hard_instances_fit(ferrule, corpus, name):
    printed = ferrule("plan", corpus / f"planner/{name}.1048576.csv", "--capacity=1048576")
    rows = [[int(cell) for cell in row[1:]] for row in list(csv.reader(printed.splitlines()))[1:]]
    assert max(offset + size for _, _, size, offset in rows) <= 1048576
    for (lower_a, upper_a, size_a, a), (lower_b, upper_b, size_b, b) in itertools.combinations(
        rows, 2
    ):
        assert upper_a <= lower_b or upper_b <= lower_a or a + size_a <= b or b + size_b <= a
