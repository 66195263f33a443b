"""The guides, followed word for word."""

import re
import shlex
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.course import Course
from autograder.export.plain import COLUMNS
from autograder.grades.assignment import open_assignment
from autograder.grades.attempts import History
from autograder.grades.settle import give_mark
from autograder.grading import load_tests, master_submission
from autograder.grading.tests import notebook_of
from tests.course import lms
from tests.course.quiz import as_bytes, master_cells, write_files, zipped

DOCS = Path(__file__).parents[2] / "docs"
GUIDE, REFERENCE = (
    (DOCS / f"{name}.md").read_text("utf-8") for name in ("instructors", "autograder")
)


def commands(text):
    blocks = re.findall(r"```bash\n(.*?)```", text, re.DOTALL)
    return [shlex.split(line) for block in blocks for line in block.splitlines()]


def section(heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?:^#+ |\Z)", GUIDE, re.DOTALL | re.MULTILINE)[1]


def follow(lines, system, name="a1-features"):
    for program, *arguments in lines:
        if program != "autograder":  # installing, the book and JupyterLab have their own tests
            assert program in ("sudo", "python", "source", "jupyter", "cd")
            continue
        known = {"a1-features": name, "102": lms.student_id(system, 2)}
        arguments = [known.get(argument, argument) for argument in arguments]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, (arguments, result.output)
    return result


def teach(system, name, number):
    """One student answers everything, one nothing, and one hands nothing in. Returns the sheet."""
    course = Course.open(".")
    tests = load_tests(course, name)
    work = master_submission(tests), notebook_of(tests, [cell.released for cell in tests.cells])
    out_of = round(sum(cell.points for cell in tests.cells))
    times = {1: lms.ON_TIME, 2: lms.ON_TIME + timedelta(days=1), 3: None}
    files = {lms.path(system, n, times[n], assignment=number): work[n - 1] for n in (1, 2)}

    def sheet(grades=None):
        return lms.sheet(system, times, name[:2].upper(), out_of, number, grades)

    grading, *handing_back = commands(section(system))
    download, blank = grading[3], grading[-1]
    write_files(Path(), {download: zipped(files), blank: sheet(), "mended.ipynb": work[0]})
    follow([*commands(section("1. Release")), grading], system, name)
    with open_assignment(course, name) as assignment:
        student = lms.student_id(system, 1)
        for key in assignment.grade(student).unmarked:
            give_mark(assignment, student, key, assignment.slots[key].cell.points)
    for heading in ("4. Settle what is left", "5. Hand back"):
        follow(commands(section(heading)), system, name)
    follow(handing_back, system, name)
    assert Path(blank.replace(".", "-filled.")).read_bytes() == sheet({1: out_of, 2: 0})


@pytest.mark.sandbox
@pytest.mark.parametrize("system", lms.SYSTEMS)
def test_a_term_of_two_assignments_from_the_guide_alone(system, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("autograder.grades.workers.cores", lambda: 1)
    follow(commands(section("Set up, once")), system)
    monkeypatch.chdir("my-course")
    for name in ["a2-objective"] if system == "Canvas" else ["a1-features", "a2-objective"]:
        Course.open(".").master(name).write_bytes(as_bytes(master_cells()))  # quicker to grade
    teach(system, "a1-features", 1)
    teach(system, "a2-objective", 2)
    for path in re.findall(r"`((?:bundles|feedback|reports)/.+?)`", GUIDE):
        assert Path(path.replace("STUDENT", lms.student_id(system, 2))).exists(), path

    for line in re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1].splitlines():
        assert f"# {line}" in Path("nbgrader_config.py").read_text()
    if system != "Canvas":  # which has its own late policy
        follow(commands(section("Late work")), system)
    again = follow(commands(section("Regrades")), system, "a2-objective")
    assert "2 students. 0 graded now, 2 unchanged" in again.stdout
    follow(commands(section("The end of term")), system)
    rows = [line.split(",")[-4:] for line in Path("totals.csv").read_text().splitlines()[1:]]
    assert rows == [
        ["100" if system == "Canvas" else "10", "10", "100", "yes"],
        ["0", "not final", "not final", "no"],  # the mended notebook has an answer to mark
        ["missing", "missing", "0", "yes"],
    ]
    assert Course.open("../next-term").timezone == "Europe/London"


def test_the_reference_names_every_option_setting_column_and_field(quiz):
    options = [p for command in main.commands.values() for p in command.params]
    names = {name for p in options for name in p.opts + p.secondary_opts if name.startswith("--")}
    assert names == set(re.findall(r"`(--[a-z-]+)", REFERENCE))
    settings = re.findall(r"^#? ?(\w+) = ", (quiz.folder / "autograder.toml").read_text(), re.M)
    stored = History.model_fields
    for name in (*settings, *COLUMNS, *stored):
        assert re.search(rf"`(limits\.)?{name}`", REFERENCE), name


def test_every_example_in_the_help_and_the_reference_is_a_valid_command():
    helps = "\n".join(command.epilog for command in [main, *main.commands.values()])
    examples = [shlex.split(line) for line in re.findall(r"autograder [^(&\n]+", helps)]
    examples += [line for line in commands(REFERENCE) if line[0] == "autograder"]
    assert {name for _, name, *_ in examples} == set(main.commands)
    for _, name, *arguments in examples:
        command = main.commands[name]
        _, left_over, _ = command.make_parser(command.context_class(command)).parse_args(arguments)
        assert not left_over
