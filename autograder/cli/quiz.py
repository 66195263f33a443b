"""Quizzes: from problems that make their own numbers, or about each student's own code."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import click

from autograder import content
from autograder.cli import options
from autograder.cli.options import shown, warn
from autograder.course import Course, CourseError
from autograder.wording import counted

if TYPE_CHECKING:
    from autograder.quiz import Problem

ONE_SIDED = "Print them one-sided, so that no sheet holds two students' papers."
POOL = 20  # versions of each problem for an LMS
FOR_PROBLEMS = ("chapters", "problem", "without", "count", "versions", "students", "each_student")


@click.command(
    epilog="""\b
Examples:
  autograder quiz --list
  autograder quiz week-2 --chapters 2-3
  autograder quiz midterm --chapters 1-7 --count 10 --versions 4
  autograder quiz final --chapters 1-13 --count 12 --students canvas.csv
  autograder quiz gradients --assignment a3-gradient --format qti
  autograder quiz a1-check --assignment a1-features --own-code
"""
)
@click.argument("name", required=False)
@options.course_option
@click.option("--chapters", metavar="LIST", help="Take the problems of chapters such as 3,5-7.")
@click.option("--assignment", metavar="NAME", help="Take those of the sections that it practises.")
@click.option("--problem", metavar="NAME", multiple=True, help="Take this one. May be repeated.")
@click.option("--without", metavar="NAME", multiple=True, help="Leave this one out.")
@click.option("--count", type=click.IntRange(1), help="Keep this many, spread over the rest.")
@click.option(
    "--versions",
    type=click.IntRange(1, 2000),
    help=f"How many to make.  [default: 1 on paper, {POOL} for an LMS]",
)
@click.option("--each-student", is_flag=True, help="One paper for each student in the gradebook.")
@click.option("--students", type=options.FILE_IN, help="One for each in your LMS's grade sheet.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["paper", "qti", "moodle"], case_sensitive=False),
    default="paper",
    show_default=True,
    help="qti is for Canvas.",
)
@click.option("--own-code", is_flag=True, help="Ask each student about the code they handed in.")
@options.sandbox_option
@click.option("--list", "only_list", is_flag=True, help="List the problems, and make nothing.")
def quiz(
    name: str | None,
    course: Course,
    chapters: str | None,
    assignment: str | None,
    problem: Sequence[str],
    without: Sequence[str],
    count: int | None,
    versions: int | None,
    each_student: bool,
    students: Path | None,
    form: str,
    own_code: bool,
    no_sandbox: bool,
    only_list: bool,
) -> None:
    """Make a worksheet, an exam or an LMS's quiz, with its key, in quizzes/NAME.

    The numbers come from the course's secret seed and NAME. They are never the book's or another
    quiz's, and the same command gives the same papers again.
    """
    from autograder.quiz import choose, problems
    from autograder.quiz.draw import draw_quiz
    from autograder.quiz.write import FORMATS

    assignment = assignment and Path(assignment).name
    if not only_list and not re.fullmatch(r"\w[\w -]{0,59}(?<! )", name or ""):
        raise click.UsageError("Give the quiz a NAME of letters, digits and hyphens, like week-2.")
    if own_code and not only_list:
        given = click.get_current_context().params
        if not assignment or form != "paper" or any(given[option] for option in FOR_PROBLEMS):
            raise click.UsageError("--own-code takes --assignment, and no other choice of content.")
        return _own_code(course, str(name), assignment, sandboxed=not no_sandbox)

    known = problems(course.problems)
    wanted = choose.named(known, problem)
    wanted |= choose.in_chapters(known, chapters) if chapters else set()
    wanted |= choose.for_assignment(known, course, assignment) if assignment else set()
    wanted = (wanted or set(known) if only_list else wanted) - choose.named(known, without)
    chosen = [each for each in known.values() if each.name in wanted]
    if only_list:
        return _list(chosen)
    if not chosen:
        raise click.UsageError("Choose some problems, with --chapters, --assignment or --problem.")
    if count:
        chosen = choose.spread(chosen, count, Random(repr((course.seed, name))))

    if bool(versions) + each_student + bool(students) > 1:
        raise click.UsageError("Give only one of --versions, --each-student and --students.")
    if each_student or students:
        if form != "paper":
            raise click.UsageError(
                "An LMS gives each student a version from a pool: use --versions."
            )
        labels = choose.students(course, students)
    else:
        size = versions or (1 if form == "paper" else POOL)
        labels = [f"Version {number}" for number in range(1, size + 1)]
    files = FORMATS[form](draw_quiz(course, str(name), chosen, labels))
    click.echo(f"{counted(len(labels), 'version')} of {counted(len(chosen), 'problem')}.")
    _save(course, str(name), files)


def _list(problems: Sequence["Problem"]) -> None:
    width = max((len(problem.name) for problem in problems), default=0)
    for problem in problems:
        number = content.section(problem.section).number
        click.echo(f"{number:>5}  {problem.name:{width}}  {problem.title}")


def _own_code(course: Course, name: str, assignment: str, sandboxed: bool) -> None:
    from autograder.quiz.own_code.run import papers_for_class
    from autograder.quiz.write import render

    if not sandboxed:
        warn(["With no sandbox, students' code can read the answers and change your files."])
    papers, warnings = papers_for_class(course, name, assignment, sandboxed)
    warn(warnings)
    if not papers:
        raise CourseError(f"No student's code for {assignment} gave a question.")
    values = {"name": name, "assignment": assignment, "papers": papers}
    click.echo(f"{counted(len(papers), 'paper')}. {ONE_SIDED}")
    files = {"own-code.html": False, "own-code-key.html": True}
    _save(course, name, {f: render("own_code.html", is_key=files[f], **values) for f in files})


def _save(course: Course, name: str, files: Mapping[str, bytes]) -> None:
    from autograder.files import write_whole
    from autograder.quiz.draw import FOLDER

    for file, data in files.items():
        write_whole(path := course.folder / FOLDER / name / file, data)
        click.echo(f"Wrote {shown(path)}")
