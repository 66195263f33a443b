"""A generated class, for trying the autograder: `python -m autograder.sample_class FOLDER`."""

import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import click

from autograder.exercises import find, source_of
from autograder.grading.tests import Tests, notebook_of
from autograder.questions.recording import all_mistakes
from coursekit.reading.cells import MasterCell
from coursekit.reading.statements import defined_names, parse

MARKER = ".sample-class"
WRITTEN = "A sample, for a person to mark."
SHARE_RIGHT, SHARE_WRONG = 0.7, 0.2  # the rest is left unwritten
DELIMITER = re.compile(r"^.*### (BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def submissions(tests: Tests, size: int, seed: int = 0) -> dict[str, bytes]:
    """Notebooks by student. The first has the master's answers, and the second is untouched.

    Each of the rest is another mix of right answers, known mistakes and unwritten stubs.
    """
    rng = random.Random(seed)
    right = [_right_answer(cell) for cell in tests.cells]
    wrong = [_wrong_answers(cell, tests) for cell in tests.cells]
    notebooks = [tuple(right), tuple(cell.released for cell in tests.cells)]
    while len(notebooks) < size:
        for _ in range(20):  # a small assignment has only so many mixes
            texts = tuple(map(lambda *each: _choose(rng, *each), tests.cells, right, wrong))
            if texts not in notebooks:
                break
        notebooks.append(texts)
    digits = max(2, len(str(size)))
    return {
        f"sample-{number:0{digits}}": notebook_of(tests, list(texts))
        for number, texts in enumerate(notebooks[:size], 1)
    }


def write_submissions(tests: Tests, size: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for student, notebook in submissions(tests, size).items():
        (folder / f"{student}.ipynb").write_bytes(notebook)


def _choose(rng: random.Random, cell: MasterCell, right: str, wrong: list[str]) -> str:
    draw = rng.random()
    if draw < SHARE_RIGHT:
        return right
    return rng.choice(wrong) if wrong and draw < SHARE_RIGHT + SHARE_WRONG else cell.released


def _right_answer(cell: MasterCell) -> str:
    if cell.is_written:
        return WRITTEN
    return DELIMITER.sub("", cell.source) if cell.is_coded else cell.released


def _wrong_answers(cell: MasterCell, tests: Tests) -> list[str]:
    """The cell with one function swapped for a known mistake, in every way that there is."""
    graded = {other.exercise for other in tests.cells}
    names = sorted(defined_names(cell.source) & graded) if cell.is_coded else []
    answers = []
    for name in names:
        rest = [
            each.text for each in parse(_right_answer(cell)).statements if name not in each.binds
        ]
        for mistake in all_mistakes(find(name, tests.own_exercises)):
            if mistake.looks_like is not None:  # some of those run until they are stopped
                continue
            with suppress(ValueError):  # it calls the reference, which no student can
                source = source_of(mistake.function, rename=name)
                # Or a later answer's helper of the same name would replace it, and mend this one.
                for helper in defined_names(source) - {name}:
                    source = re.sub(rf"(?<![\w.]){helper}\b", f"{helper}_for_{name}", source)
                answers.append("\n\n".join([*rest, source]))
    return answers


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--size", default=8, show_default=True, type=click.IntRange(1), help="Students.")
def main(folder: Path, size: int) -> None:
    """Make a course in FOLDER, and grade a generated class in it."""
    from autograder.cli import main as autograder
    from autograder.course import Course
    from autograder.grading import load_tests
    from autograder.sandbox import SandboxError, self_test

    _clear(folder)
    unsandboxed = []
    try:
        self_test()
    except SandboxError:
        unsandboxed = ["--no-sandbox"]
        click.echo("bubblewrap cannot run here. The samples are our own code, so they run without.")

    def run(*arguments: str) -> None:
        click.echo(f"\n$ autograder {' '.join(arguments)}", err=True)
        autograder(list(arguments), standalone_mode=False)

    where = ["--course", str(folder)]
    run("init", str(folder))
    course = Course.open(folder)
    assignment = course.assignments[0]
    run("release", assignment, *where, *unsandboxed)
    write_submissions(load_tests(course, assignment), size, folder / "downloads")
    run("grade", assignment, str(folder / "downloads"), *where, *unsandboxed)
    run("feedback", assignment, *where)
    run("report", assignment, *where)
    run("export", assignment, *where, "--provisional", "-o", str(folder / "grades.csv"))


def _clear(folder: Path) -> None:
    """Start afresh, but delete nothing that an earlier run did not make."""
    if (folder / MARKER).exists():
        shutil.rmtree(folder)
    if folder.exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder} is not empty. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).write_text("The next sample class made here replaces this whole folder.\n")


if __name__ == "__main__":
    main()
