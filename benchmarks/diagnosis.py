"""Checks a set of answers as a student would, and scores what each is told.

A set is a folder with a file for each assignment, a1.txt and so on. Each answer follows a line
`# %% wrong NAME: cause` or `# %% right NAME: remark`, and `# SLIP` ends each faulty line.

No program can tell whether a name is true. `--show` lists each beside its cause, to be read, and
the set's misnamed.txt lists those that were found false, as `a2:17` for the 17th answer of a2.
"""

import linecache
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import click

from autograder.exercises import Settings, find, judge
from autograder.master import read_master
from autograder.questions.cases import visible_cases
from autograder.questions.survivors import answers_of
from benchmarks.measure import hardware
from coursekit.calling import InProcess
from coursekit.checks.display import Panel
from coursekit.checks.question import Outcome
from coursekit.reading.cells import MasterCell
from maxent_course import MASTERS

ANSWERS = Path(__file__).with_name("answers")
HEADER = re.compile(r"^# %% (wrong|right) (\w+): (.*)\n", re.MULTILINE)
MARK = re.compile(r" *# SLIP.*")
SEED = 1
WRONG = ["named", "located", "neither", "wrongly named", "wrongly located", "accepted"]


@dataclass(frozen=True)
class Sample:
    label: str
    is_right: bool
    name: str
    cause: str
    text: str
    slips: list[int]


def samples(path: Path) -> Iterator[Sample]:
    pieces = HEADER.split(path.read_text("utf-8"))[1:]
    for number, at in enumerate(range(0, len(pieces), 4), 1):
        state, name, cause, text = pieces[at : at + 4]
        slips = [line for line, each in enumerate(text.splitlines(), 1) if MARK.search(each)]
        yield Sample(
            f"{path.stem}:{number}", state == "right", name, cause, MARK.sub("", text), slips
        )


@cache
def master_cells(assignment: str) -> tuple[MasterCell, ...]:
    return read_master(next(MASTERS.glob(f"{assignment}*/*.ipynb"))).cells


def notebook_with(sample: Sample) -> dict[str, Any]:
    """The master's answers, and then this one, run as Jupyter would run a cell."""
    namespace, label = answers_of(master_cells(sample.label[:2])), f"<{sample.label}>"
    linecache.cache[label] = (len(sample.text), None, sample.text.splitlines(True), label)
    exec(compile(sample.text, label, "exec"), namespace)
    return namespace


def standing(sample: Sample, outcome: Outcome, graded: Outcome, misnamed: set[str]) -> str:
    """Located means that every line in the headline is within one of a faulty line."""
    passes = [each.state == "passed" for each in (outcome, graded)]
    if sample.is_right:
        return "right, and passed" if all(passes) else "right, and failed"
    if any(passes):
        return "accepted"
    if outcome.mistake:
        return "wrongly named" if sample.label in misnamed else "named"

    def is_near(line: int) -> bool:
        return any(abs(line - slip) <= 1 for slip in sample.slips)

    headlined = [int(line) for line in re.findall(r"\b\d+\b", outcome.slip.partition(":")[0])]
    if headlined and all(map(is_near, headlined)):
        return "located"
    # To quote a faulty line among others, or to say which line raises, is vague but true.
    is_true = any(map(is_near, outcome.slip_lines)) or re.search("raises|makes", outcome.slip)
    return "wrongly located" if headlined and not is_true else "neither"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path), default=ANSWERS)
@click.option("--only", default="", help="A regular expression for labels or exercises.")
@click.option("--show", is_flag=True, help="List what each answer is told.")
@click.option("--unlisted", is_flag=True, help="As if no mistake were known.")
def main(folder: Path, only: str, show: bool, unlisted: bool) -> None:
    print(hardware())
    notes = folder / "misnamed.txt"
    misnamed = set(
        re.findall(r"^a\d:\d+", notes.read_text("utf-8"), re.M) if notes.exists() else ()
    )
    counts, seconds, lengths = Counter[str](), [], []
    for path in sorted(folder.glob("a[0-9].*")):
        for sample in samples(path):
            if not re.search(only, f"{sample.label} {sample.name}"):
                continue
            student = InProcess(notebook_with(sample))
            exercise = find(sample.name)
            cases = visible_cases(exercise, Settings())
            cases = replace(cases, mistakes=()) if unlisted else cases
            start = time.process_time()
            outcome = cases.check(student)
            if outcome.failure:
                seconds.append(time.process_time() - start)
                lengths.append(len(Panel.of(outcome).text().splitlines()))
            counts[
                found := standing(sample, outcome, judge(exercise, student, SEED), misnamed)
            ] += 1
            if show and found != "right, and passed":
                told = outcome.mistake or outcome.slip or outcome.summary
                print(sample.label, found, sample.name, sample.cause, sample.slips, told, sep=" | ")

    wrong = sum(counts[each] for each in WRONG)
    for each in WRONG:
        print(f"{each:18} {counts[each]:4} {counts[each] / max(wrong, 1):6.1%}")
    for each in ("right, and passed", "right, and failed"):
        print(f"{each:18} {counts[each]:4}")
    if seconds:
        print(
            f"A failed check takes {statistics.median(seconds):.2f} CPU s at the median and "
            f"{max(seconds):.2f} at most, and has at most {max(lengths)} lines."
        )


if __name__ == "__main__":
    main()
