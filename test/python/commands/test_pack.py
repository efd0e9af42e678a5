"""exg-pack: its CSV format, diagnostics and exit statuses."""

import csv
import io
import itertools
import random
import subprocess
import sys
from dataclasses import dataclass

import pytest
from pack import Buffer, check
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS

PACKED, ERROR, IMPOSSIBLE, BUDGET_SPENT = range(4)
HEADER = "id,lower,upper,size"
CLEAN = f"{HEADER}\na,0,3,4\nb,3,9,4\nc,0,9,4\nd,9,21,4\ne,0,21,4\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
# At most 4 bytes are live at once, but no packing takes fewer than 5.
FRAGMENTED = f"{HEADER}\na,0,1,2\nb,0,2,2\nc,1,4,1\nd,1,3,1\ne,2,4,1\nf,3,5,2\ng,4,5,2\nh,2,3,1\n"


@dataclass(frozen=True)
class Answer:
    status: int
    message: str
    text: str | None

    @property
    def rows(self):
        assert self.status == PACKED, self.message
        return list(csv.DictReader(io.StringIO(self.text)))

    @property
    def offsets(self):
        return [int(row["offset"]) for row in self.rows]

    @property
    def size(self):
        return max(int(row["offset"]) + int(row["size"]) for row in self.rows)

    def expect_failure(self, status, words):
        assert (self.status, self.text) == (status, None), self.message
        assert words in self.message


def run(*flags, stdin=""):
    command = [TOOLS / "exg-pack", *flags]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)


@pytest.fixture
def pack(tmp_path):
    numbers = itertools.count()

    def solve(problem, *flags):
        source, target = tmp_path / "problem.csv", tmp_path / f"solution{next(numbers)}.csv"
        source.write_bytes(problem if isinstance(problem, bytes) else problem.encode())
        done = run(f"--input={source}", f"--output={target}", *flags)
        return Answer(done.returncode, done.stdout + done.stderr, target.read_text() if target.exists() else None)

    return solve


def write_problem(buffers):
    return HEADER + "\n" + "".join(f"{k},{lower},{upper},{size}\n" for k, (lower, upper, size) in enumerate(buffers))


def draw_problem(seed, count):
    rng = random.Random(seed)
    starts = [rng.randrange(count) for _ in range(count)]
    return [Buffer(start, start + rng.randint(1, count // 3), rng.randint(1, 1000)) for start in starts]


def test_keeps_the_rows_and_adds_offsets(pack):
    answer = pack(CLEAN)
    assert [line.split(",")[:-1] for line in answer.text.splitlines()] == ROWS
    assert check([Buffer(*map(int, row[1:])) for row in ROWS[1:]], answer.offsets) == 12
    assert answer.message == "packed 5 buffers into 12 bytes; the lower bound is 12\n"


def test_pipes(pack):
    done = run("--input=-", stdin=CLEAN)
    answer = pack(CLEAN)
    assert (done.returncode, done.stdout, done.stderr) == (PACKED, answer.text, answer.message)


@pytest.mark.parametrize("seed", range(3))
def test_random_problem(pack, seed):
    buffers = draw_problem(seed, 60)
    check(buffers, pack(write_problem(buffers), "--budget=20").offsets)


def test_no_buffers(pack):
    assert pack(HEADER).rows == []


def test_negative_times_and_empty_buffers(pack):
    assert pack(f"{HEADER}\na,-5,-1,4\nb,-2,0,4\nno bytes,-5,0,0\nno time,-2,-2,8\n").size == 8


@pytest.mark.parametrize("header", ["buffer,begin,upper,size", "buffer_id,start,upper,size"])
def test_aliases(pack, header):
    assert pack(CLEAN.replace(HEADER, header)) == pack(CLEAN)


def test_end_is_inclusive(pack):
    inclusive = pack("id,start,end,size,gaps\na,0,8,4,2-4\nb,2,4,4,\nc,8,8,4,\n")
    assert inclusive == pack(f"{HEADER},gaps\na,0,9,4,2-5\nb,2,5,4,\nc,8,9,4,\n")
    assert inclusive.size == 8


def test_alignment(pack):
    answer = pack(f"{HEADER},alignment\na,0,1,3,8\nb,0,1,3,8\nc,0,1,5,\n")
    assert answer.offsets in ([0, 8, 3], [8, 0, 3])
    assert [row["alignment"] for row in answer.rows] == ["8", "8", "1"]


@pytest.mark.parametrize(
    ("gaps", "size"), [("", 14), ("2-5", 8), ("6-7 2-5", 8), ("2-4", 14), ("2-5@0:2", 8), ("2-5@0:4", 10)]
)
def test_gaps(pack, gaps, size):
    answer = pack(f"{HEADER},gaps\na,0,9,8,{gaps}\nb,2,5,6,\n")
    assert answer.size == size
    assert answer.rows[0].get("gaps", "").split() == sorted(gaps.split())


def test_window_above_the_offset(pack):
    assert pack(f"{HEADER},gaps\na,0,9,8,2-5@6:8\nb,2,5,6,\n").offsets == [0, 0]


def test_fixed_offset(pack):
    assert pack(f"{HEADER},offset\na,0,2,4,\nb,0,2,4,4\nc,0,2,5,\n").offsets == [0, 4, 8]


@pytest.mark.parametrize("hints", [[0, 4], [4, 0]])
def test_good_hints_are_taken(pack, hints):
    assert pack(f"{HEADER},hint\na,0,2,4,{hints[0]}\nb,0,2,4,{hints[1]}\n").offsets == hints


@pytest.mark.parametrize("hint", ["0", "100", "-1", ""])
def test_bad_hints_are_not(pack, hint):
    assert sorted(pack(f"{HEADER},hint\na,0,2,4,0\nb,0,2,4,{hint}\n").offsets) == [0, 4]


def test_solution_reads_back(pack):
    answer = pack(f'{HEADER},alignment,gaps,hint\n"a, ""é""",0,9,8,4,2-5@0:2,\n" b",2,5,6,2,,2\n')
    assert [row["id"] for row in answer.rows] == ['a, "é"', " b"]
    assert pack(answer.text).text == answer.text


def join(rows):
    return "".join(",".join(row) + "\n" for row in rows)


SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 LE": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "UTF-16 BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "letter case": CLEAN.replace(HEADER, "ID,Lower,UPPER,Size"),
    "column order": join(row[::-1] for row in ROWS),
    "spaces": join([f" {field}  " for field in row] for row in ROWS),
    "quotes": join([f'"{field}"' for field in row] for row in ROWS),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": 'Buffers of "model", by size\n\n' + CLEAN,
    "extra columns": join([f"note {k}", *row, '"x, y"'] for k, row in enumerate(ROWS)),
    "trailing separators": CLEAN.replace("4\n", "4,,\n"),
    "signs and points": CLEAN.replace(",4\n", ",4.0\n").replace(",0,", ",+0,"),
    "spreadsheet": ("Title\t\t\t\n" + CLEAN.replace(",", "\t")).replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", SAVED)
def test_as_people_save_it(pack, form):
    assert pack(SAVED[form]).rows == pack(CLEAN).rows


def test_a_misspelt_column_gets_a_warning(pack):
    assert "ignoring the column 'align'" in pack(f"{HEADER},align\na,0,1,4,8\n").message


def test_a_row_of_totals_is_refused(pack):
    pack(CLEAN + "Total,12,63,20\n").expect_failure(ERROR, "line 7: this row holds totals")


DIAGNOSTICS = {
    "no line is a header such as 'id,lower,upper,size'": "a,0,3,4\n",
    "no line is a header": "",
    "the file is not text": CLEAN.encode("utf-16-le"),
    "the file starts as UTF-16, but is not": CLEAN.encode("utf-16")[:-1],
    "line 1: the column 'size' is missing": "id,lower,upper\n",
    "line 1: two columns give the 'upper'": f"{HEADER},end\n",
    "line 2: a quotation mark is never closed": f'{HEADER}\n"a,0,3,4\n',
    "line 2: 'b' follows a closing quotation mark": f'{HEADER}\n"a"b,0,3,4\n',
    "line 2: the row has more fields than the header's 4": f"{HEADER}\na,0,3,1,024\n",
    "line 2: the size '' is not a whole number": f"{HEADER}\na,0,3\n",
    "line 2: the size '1.5' is not a whole number": f"{HEADER}\na,0,3,1.5\n",
    "line 5: the lower 'x' is not a whole number": f"Title\r\n{HEADER}\r\n\r\na,0,3,4\r\nb,x,3,4\r\n",
    f"line 2: the upper '{2**62}' is not a whole number of at most 2^61": f"{HEADER}\na,0,{2**62},4\n",
    "line 2: the size is -4, but must be at least 0": f"{HEADER}\na,0,3,-4\n",
    "line 2: the alignment is 0, but must be at least 1": f"{HEADER},alignment\na,0,3,4,0\n",
    "line 2: the offset is -4, but must be at least 0": f"{HEADER},offset\na,0,3,4,-4\n",
    "line 2: the hint is -2, but must be at least -1": f"{HEADER},hint\na,0,3,4,-2\n",
    "line 2: the buffer ends at 1, before it starts at 3": f"{HEADER}\na,3,1,4\n",
    "line 2: the offset 4 is not a multiple of the alignment 8": f"{HEADER},alignment,offset\na,0,3,4,8,4\n",
    "line 2: the gap '2' is neither like 2-5 nor like 2-5@0:8": f"{HEADER},gaps\na,0,9,4,2\n",
    "line 2: the gap '2-5@1' is neither like": f"{HEADER},gaps\na,0,9,4,2-5@1\n",
    "line 2: the gap '2-10' does not lie within": f"{HEADER},gaps\na,0,9,4,2-10\n",
    "line 2: the gap '2-5@0:5' does not lie within": f"{HEADER},gaps\na,0,9,4,2-5@0:5\n",
    "line 2: two gaps overlap at time 4": f"{HEADER},gaps\na,0,9,4,2-5 4-6\n",
    "line 3: the sizes add up to more than 2^61": f"{HEADER}\na,0,1,{2**60}\nb,0,1,{2**60}\n",
}


@pytest.mark.parametrize("message", DIAGNOSTICS)
def test_diagnostic(pack, message):
    pack(DIAGNOSTICS[message]).expect_failure(ERROR, f"problem.csv: {message}")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "--input"),
        (["--input={}/missing.csv"], "cannot read"),
        (["--input=-", "--output={}/missing/solution.csv"], "cannot write"),
        (["--input=-", "--capacity=-1"], "--capacity"),
    ],
)
def test_bad_command(tmp_path, flags, words):
    done = run(*(flag.format(tmp_path) for flag in flags), stdin=CLEAN)
    assert (done.returncode, done.stdout) == (ERROR, "")
    assert words in done.stderr


def test_capacity_below_the_peak(pack):
    assert pack(CLEAN, "--capacity=12").size == 12
    pack(CLEAN, "--capacity=11").expect_failure(IMPOSSIBLE, "proved impossible: at least 12 bytes are needed")


def test_search_proves_impossibility(pack):
    assert pack(FRAGMENTED, "--capacity=5").size == 5
    pack(FRAGMENTED, "--capacity=4").expect_failure(IMPOSSIBLE, "proved impossible: at least 5 bytes are needed")


def test_fixed_offsets_overlap(pack):
    pack(f"{HEADER},offset\na,0,2,4,0\nb,1,3,4,2\n").expect_failure(IMPOSSIBLE, "overlap")


def test_budget_spent(pack):
    pack(FRAGMENTED, "--capacity=4", "--budget=0").expect_failure(BUDGET_SPENT, "found takes 5 bytes")


def test_failure_keeps_an_older_output(tmp_path):
    target = tmp_path / "solution.csv"
    target.write_text("older")
    assert run("--input=-", f"--output={target}", "--capacity=1", stdin=CLEAN).returncode == IMPOSSIBLE
    assert target.read_text() == "older"


@pytest.mark.parametrize("offsets", [[0, 3], [3, 0], [0, 0], [-1, 4]], ids=str)
def test_benchmark_notices_a_bad_packing(offsets):
    with pytest.raises(ValueError, match="not at a free offset"):
        check([Buffer(0, 2, 4), Buffer(1, 3, 4)], offsets)


def test_benchmark_runs(tmp_path):
    (tmp_path / "small.12.csv").write_text(CLEAN)
    script = REPOSITORY / "tools" / "bench" / "pack.py"
    command = [sys.executable, script, tmp_path, f"--exg-pack={TOOLS / 'exg-pack'}", "--no-peers", "--buffers=8"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == 0, done.stderr
    assert "| small | 5 | 1.000, " in done.stdout
    assert "| heavy-tailed | log-uniform | 8 |" in done.stdout
