"""From a master notebook to what a student gets: the notebook, its visible cases and coursekit.

`python -m autograder.release [ASSIGNMENT...]` regenerates assignments/ in a checkout.
"""

import shutil
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import nbformat
from nbgrader.preprocessors import ComputeChecksums

from autograder.content import installed, secret_packages
from autograder.course import Course, CourseError
from autograder.grading.fitting import check_master, inside_tests
from autograder.grading.tests import from_master
from autograder.master import Master, read_master
from autograder.questions.kinds import visible_question
from autograder.questions.recording import require_recognisable_mistakes
from autograder.questions.registry import find
from autograder.questions.settings import Settings
from autograder.questions.survivors import weaknesses
from autograder.toolkit import REQUIREMENTS_FILE, add_toolkit, libraries
from autograder.wording import listed
from coursekit.checks import capstone
from coursekit.checks.visible import Grader, VisibleCases
from coursekit.reading.assemble import released
from coursekit.reading.kernel import write_files

SERVED_BOOK = "http://localhost:8000"  # by `python run.py serve`
# `capstone.pace()` on the machine where the course was made. It stands for the grader's in a
# bundle that belongs to no class.
TYPICAL_PACE = 0.18


def release(course: Course, assignment: str, sandboxed: bool = True) -> Path:
    """Write the course's release/ folder and bundle, if each master gets full marks."""
    masters = [read_master(path, course) for path in course.masters(assignment)]
    checked = [check_master(from_master(master, course), sandboxed) for master in masters]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, assignment)
        for master, tests in zip(masters, checked, strict=True):
            _require_working_checks(master, tests.own_exercises)
            for line in weaknesses(master, tests.own_exercises, course.seed):
                print(line, file=sys.stderr)
            name = tests.notebook if len(masters) > 1 else assignment
            terms = tests.fitted_settings, tests.own_exercises, capstone.pace()
            write_assignment(master, folder, *terms, name)
        lacking = add_toolkit(masters, folder, course.folder)
        _zip(folder, course.bundle(assignment))
        if course.released(assignment).exists():
            shutil.rmtree(course.released(assignment))
        shutil.copytree(folder, course.released(assignment))

    private = sorted(masters[0].files.keys() - {*masters[0].students_files, REQUIREMENTS_FILE})
    slow = (each for each in checked if each.fitted_settings != each.settings)
    for heading, items in {
        "Files that students get": masters[0].students_files,
        "Files that stay private"
        + ", unless released_files names them" * (not course.adopted): private,
        "Tests that run beside the student's code, which could forge their result": [
            f"{tests.notebook}: {name}" for tests in checked for name in inside_tests(tests)
        ],
        f"Imports that are neither released nor in {REQUIREMENTS_FILE}": lacking,
        "Time limits, raised to suit the master": [
            f"{tests.notebook}: {tests.fitted_settings.cpu_seconds:g} s" for tests in slow
        ],
    }.items():
        if items:
            print(listed(heading, items), file=sys.stderr)
    return course.bundle(assignment)


def write_bundle(path: Path, zip_path: Path, book_url: str) -> Path:
    """A master's bundle, for a reader who is in no class."""
    with tempfile.TemporaryDirectory() as scratch:
        master, folder = read_master(path), Path(scratch, path.parent.name)
        write_assignment(master, folder, Settings(book_url=book_url))
        add_toolkit([master], folder, path.parent)
        _zip(folder, zip_path)
    return zip_path


def write_assignment(
    master: Master,
    folder: Path,
    settings: Settings,
    own: Mapping[str, str] | None = None,
    pace: float = TYPICAL_PACE,
    name: str = "",
) -> None:
    """Put the student's notebook, its data and its visible cases in `folder`."""
    notebook, _ = ComputeChecksums().preprocess(master.released, {})
    files = {name: master.files[name] for name in master.students_files}
    write_files(folder, files | {master.path.name: f"{nbformat.writes(notebook)}\n".encode()})
    exercises = {
        cell.exercise: visible_question(find(cell.exercise, own), settings, cell.points, pace)
        for cell in master.cells
        if cell.exercise
    }
    cells = [replace(cell, source="") for cell in master.cells]
    grader = Grader(
        cpu_seconds=settings.cpu_seconds,
        memory_mb=settings.memory_mb,
        hidden=secret_packages(),
        files=[*files],
    )
    if "coursekit" in libraries([master]):
        VisibleCases(name or master.path.parent.name, exercises, cells, grader).write(folder)


def _require_working_checks(master: Master, own: Mapping[str, str]) -> None:
    """Grading never calls `check`, so full marks say nothing of what a student will see."""
    names = [cell.exercise for cell in master.cells if cell.exercise]
    code = released(master.cells, "given", "demo", "solution", "test")
    if names and not any({"check", "*"} & statement.binds for statement in code):
        raise CourseError(
            f"Not released, because students could not run the checks of {master.path.stem}. "
            "Put `from coursekit.checks import check` in a cell above them."
        )
    for name in names if own else ():
        require_recognisable_mistakes(find(name, own))


def _zip(folder: Path, zip_path: Path) -> None:
    zip_path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(zip_path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            bundle.write(path, path.relative_to(folder.parent))


if __name__ == "__main__":
    for path in sorted(path for each in installed() for path in each.masters.glob("*/*.ipynb")):
        if path.stem.startswith(tuple(sys.argv[1:]) or ""):
            destination = path.parents[2] / "assignments" / path.stem
            write_assignment(read_master(path), destination, Settings(book_url=SERVED_BOOK))
            print(destination)
