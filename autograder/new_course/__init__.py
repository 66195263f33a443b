"""Three ways to start a course: afresh, from last term's, or from one of nbgrader's, in place."""

import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from autograder.course import (
    NBGRADER_FILE,
    SETTINGS_FILE,
    Course,
    CourseError,
    require_valid,
    settings_text,
)

STEPS = ("source", "release", "submitted", "autograded", "feedback")
USUAL_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
ALSO_CARRIED_OVER = (NBGRADER_FILE, "requirements.txt", "autotests.yml")


def machines_zone() -> str:
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError):
        return require_valid(timezone=get_localzone_name() or "UTC")
    return "UTC"


def make_private(course: Course) -> None:
    """Students may have accounts on the same machine, and may even share the instructor's group."""
    with suppress(OSError):  # a disk that keeps no permissions
        course.folder.chmod(0o700)


def is_nbgraders(folder: Path) -> bool:
    signs = [folder / NBGRADER_FILE, folder / "gradebook.db", *folder.glob("source/*/*.ipynb")]
    return any(path.exists() for path in signs) and not (folder / SETTINGS_FILE).exists()


def adopt(folder: Path, seed: int | None, book_url: str | None, timezone: str | None) -> Course:
    """Add autograder.toml, and touch nothing else."""
    course = Course(folder.resolve(), seed=0, adopted=True)
    directory = course.nbgrader_config.get("CourseDirectory", {})
    root = (course.folder / Path(directory.get("root") or "").expanduser()).resolve()
    if root != course.folder:
        raise CourseError(
            f"{NBGRADER_FILE} says that the course is in {root}. Correct its "
            "CourseDirectory.root, or put that file there and adopt that folder."
        )
    if Path(directory.get("directory_structure", USUAL_STRUCTURE)) != Path(USUAL_STRUCTURE):
        raise CourseError(f"{NBGRADER_FILE}: directory_structure must be {USUAL_STRUCTURE}.")
    if not course.assignments:
        raise CourseError(f"{course.folder_for('source')} holds no ASSIGNMENT/NOTEBOOK.ipynb.")
    _ = course.gradebook  # which refuses a database that is not SQLite
    timezone = timezone or course.nbgrader_config.get("NbGraderAPI", {}).get("timezone")
    text = settings_text(seed, book_url or "", timezone or machines_zone())
    (folder / SETTINGS_FILE).write_text(_with(text, adopted="true"), encoding="utf-8")
    return Course.open(folder)


def carry_over(
    old: Course, folder: Path, seed: int | None, book_url: str | None, timezone: str | None
) -> Course:
    """The instructor's questions and settings, with a new seed, and no students or due dates."""
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. Choose a new folder.")
    require_valid(book_url or "", timezone or old.timezone)
    own = [old.gradebook, *map(old.folder_for, STEPS)]
    if outside := [path for path in own if not path.resolve().is_relative_to(old.folder)]:
        raise CourseError(f"{outside[0]} is outside the course, so both terms would share it.")

    def moved(path: Path) -> str:
        return path.read_text("utf-8-sig").replace(str(old.folder), str(folder))

    text = moved(old.folder / SETTINGS_FILE)
    named = [old.folder / name for name in re.findall(r'"([^"\n]{1,200})"', text)]
    around = old.nbgrader_config.get("IncludeHeaderFooter", {})
    named += [old.folder / around.get(end, "") for end in ("header", "footer")]
    named += [*old.problems.rglob("*"), old.folder / "quizzes/drawn.json"]
    paths = [*old.folder_for("source").rglob("*"), *old.exercises.rglob("*"), *named]
    for path in (*paths, *(old.folder / name for name in ALSO_CARRIED_OVER)):
        is_litter = not {".ipynb_checkpoints", "__pycache__"}.isdisjoint(path.parts)
        if path.is_file() and not is_litter and path.is_relative_to(old.folder):
            copy = folder / path.relative_to(old.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    (folder / old.exercises.name).mkdir(parents=True, exist_ok=True)
    if (folder / NBGRADER_FILE).exists():
        (folder / NBGRADER_FILE).write_text(moved(folder / NBGRADER_FILE), encoding="utf-8")

    given = {"book_url": book_url, "timezone": timezone}
    changes = {name: f'"{value}"' for name, value in given.items() if value is not None}
    text = _with(text, seed=str(secrets.randbits(62) if seed is None else seed), **changes)
    (folder / SETTINGS_FILE).write_text(text, encoding="utf-8")
    return Course.open(folder)


def _with(settings: str, **values: str) -> str:
    """The file's text with those settings changed, and its comments as they were."""
    for name, value in values.items():
        line = f"{name} = {value}"
        if old := re.search(rf"^{name} *=.*", settings, re.MULTILINE):
            settings = settings[: old.start()] + line + settings[old.end() :]
        else:
            settings = re.sub(r"^format *=.*", rf"\g<0>\n{line}", settings, flags=re.MULTILINE)
    return settings
