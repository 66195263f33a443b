"""Before students start: init, release and gradescope."""

from datetime import datetime
from pathlib import Path

import click

from autograder import course as courses
from autograder.cli import options
from autograder.cli.options import shown, warn
from autograder.content import installed
from autograder.course import Course
from autograder.wording import counted, figure


@click.command(
    epilog="""\b
Examples:
  autograder init my-course
  autograder init my-course --timezone Europe/London --book-url https://example.edu/maxent
  autograder init next-term --from my-course
  autograder init my-nbgrader-course
"""
)
@click.argument("folder", metavar="COURSE", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--timezone",
    metavar="ZONE",
    help="The zone of your due dates and of your LMS's times.  [default: this machine's]",
)
@click.option("--book-url", metavar="URL", help="Where students read the book, for hints to link.")
@click.option("--seed", type=click.IntRange(0), help="For hidden cases.  [default: a secret one]")
@click.option("--from", "old", metavar="OLD", help="Take this course's questions and settings.")
def init(
    folder: Path, timezone: str | None, book_url: str | None, seed: int | None, old: str | None
) -> None:
    """Make a course folder that holds the installed assignments.

    If COURSE is an nbgrader course already, it is adopted as it stands.
    """
    from autograder import new_course

    is_new = not any(folder.glob("*"))
    if old is not None:
        course = new_course.carry_over(Course.open(old), folder, seed, book_url, timezone)
    elif new_course.is_nbgraders(folder):
        course = new_course.adopt(folder, seed, book_url, timezone)
    else:
        masters, zone = (
            [each.masters for each in installed()],
            timezone or new_course.machines_zone(),
        )
        course = courses.init(folder, *masters, seed=seed, book_url=book_url or "", timezone=zone)
    if is_new:
        new_course.make_private(course)
    done = "Adopted" if course.adopted and old is None else "Made"
    click.echo(f"{done} the course {shown(course.folder)}, with {', '.join(course.assignments)}.")
    click.echo(f"Its times are in the zone {course.timezone}, which must be your LMS's.")
    click.echo(f"Its settings are in {courses.SETTINGS_FILE}. Keep the folder from students.")
    if done == "Adopted":
        click.echo("Nothing else was changed. Use `autograder grade` for `nbgrader autograde`.")


@click.command(
    epilog="""\b
Examples:
  autograder release a1-features
  autograder release a2-objective --course my-course --due "2027-02-15 23:59"
"""
)
@options.assignment_argument
@options.course_option
@options.due_option
@options.sandbox_option
def release(name: str, course: Course, due: datetime | None, no_sandbox: bool) -> None:
    """Write the zip that students get.

    The master notebook is graded first, and must get full marks.
    """
    from autograder import release as releasing
    from autograder.grades.assignment import open_assignment

    course.masters(name)
    bundle = releasing.release(course, name, sandboxed=not no_sandbox)
    with (
        open_assignment(course, name) as assignment,
        assignment.changing(),
    ):  # formgrader now knows of it too
        total = sum(slot.cell.points for slot in assignment.slots.values())
        automatic = sum(tests.max_points for tests in assignment.tests.values())
        click.echo(
            f"The master gets full marks. {name} is out of {figure(total)}, "
            f"of which {figure(automatic)} are automatic."
        )
        click.echo(f"Give your students {shown(bundle)}")
        options.set_due(assignment, due)
        if assignment.students:
            students = counted(len(assignment.students), "student")
            warning = (
                f"Work from {students} is already in. "
                "The next `grade` holds it to this master, with any new questions."
            )
            warn([warning])


@click.command(
    epilog="""\b
Examples:
  autograder gradescope a1-features
  autograder gradescope a1-features -o a1-autograder.zip
"""
)
@options.assignment_argument
@options.course_option
@click.option(
    "-o",
    "--output",
    type=options.FILE_OUT,
    help="[default: COURSE/gradescope/ASSIGNMENT.zip]",
)
def gradescope(name: str, course: Course, output: Path | None) -> None:
    """Write the autograder zip that Gradescope takes."""
    from autograder.gradescope import write_zip

    course.masters(name)
    output = output or course.folder / "gradescope" / f"{name}.zip"
    output.parent.mkdir(parents=True, exist_ok=True)
    write_zip(course, name, output)
    click.echo(
        f"Upload {shown(output)} to Gradescope. It holds the answers: keep it from students."
    )
