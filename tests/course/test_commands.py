"""The command line itself: help, settings, and bad input."""

import subprocess
import sys

import pytest
from click.testing import CliRunner

from autograder.cli import main
from tests.course.quiz import GOOD, master_cells, write_files


def test_help_and_version_load_nothing_heavy():
    script = """
import sys
from autograder.cli import main
for arguments in (["--version"], ["--help"], *([name, "--help"] for name in main.commands)):
    main(arguments, standalone_mode=False)
assert not {"numpy", "nbformat", "nbgrader", "sqlalchemy", "jinja2"} & set(sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "version 1." in output
    assert output.count("Examples:") == len(main.commands) + 1


def test_init_keeps_an_existing_course_and_draws_a_new_seed_each_time(tmp_path):
    def init(name, *options):
        return CliRunner().invoke(main, ["init", str(tmp_path / name), *options])

    assert "a1-features" in init("one").stdout
    settings = (tmp_path / "one/autograder.toml").read_text()
    assert "already has" in init("one").stderr
    assert (tmp_path / "one/autograder.toml").read_text() == settings
    init("two")
    assert (tmp_path / "two/autograder.toml").read_text() != settings
    assert "no time zone" in init("three", "--timezone", "Mars").stderr
    assert not (tmp_path / "three").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_no_other_account_can_open_a_new_course(tmp_path):
    new, empty, in_use, later = (tmp_path / name for name in ("new", "empty", "in-use", "later"))
    for folder in (empty, in_use):
        folder.mkdir()
        folder.chmod(0o755)
    (in_use / "syllabus.txt").touch()
    for arguments in ([new], [empty], [in_use], [later, "--from", new]):
        assert CliRunner().invoke(main, ["init", *map(str, arguments)]).exit_code == 0
    modes = [folder.stat().st_mode & 0o777 for folder in (new, empty, later, in_use)]
    assert modes == [0o700, 0o700, 0o700, 0o755]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("format = 1", "format = 2", "upgrade maxent-course"),
        ("seed = 1", "sead = 1", "'sead' is no setting"),
        ("seed = 1", "", "is missing"),
        ("notebook_mb = 25", 'notebook_mb = "25"', "limits.notebook_mb should be a valid number"),
        ("seed = 1", "seed = ", "line 5"),
    ],
)
def test_bad_settings_get_one_line(quiz, old, new, reason):
    path = quiz.folder / "autograder.toml"
    path.write_text(path.read_text().replace(old, new))
    assert reason in quiz.refusal("export")


def test_bad_input_gets_one_line(quiz):
    files = {
        "cut.zip": b"PK\x03\x04",
        "empty/notes.txt": b"",
        "two/a.ipynb": GOOD,
        "two/b.ipynb": GOOD,
    }
    root = write_files(quiz.root, files)
    for arguments, reason in [
        (["grade", root / "cut.zip", "--no-sandbox"], "Download it again"),
        (["grade", root / "empty", "--no-sandbox"], "holds no submission"),
        (["grade", root / "two", "--student", "a", "--no-sandbox"], "one student's work"),
        (["grade", root, "--no-sandbox"], "holds the course itself"),
        (["grade", "--no-sandbox"], "Nothing has been graded"),
        (["grade", "--due", "01/02/2027"], "--due takes a time such as"),
        (["feedback"], "Nothing has been graded"),
        (["extend", "a"], "--days or --hours"),
        (["export", "--scale"], "--into"),
    ]:
        assert reason in quiz.refusal(*arguments)
    quiz.course.gradebook.write_bytes(b"not a database" * 100)
    assert "gradebook.db cannot be used" in quiz.refusal("export")

    def stderr(*arguments):
        return CliRunner().invoke(main, ["report", *map(str, arguments)]).stderr

    assert "This course has: other, quiz" in stderr("quizz", "--course", quiz.folder)
    assert "is not a course" in stderr("quiz", "--course", root)


def test_grade_stops_where_there_is_no_sandbox(quiz, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "--no-sandbox" in quiz.refusal("grade", quiz.download({"a.ipynb": GOOD}))
    assert not (quiz.folder / "autograded").exists()


def test_release_refuses_a_master_that_fails_its_own_test(quiz):
    quiz.set_master(master_cells(hidden="assert double(1) == 3"))
    assert "test-double gets 0 of 4" in quiz.refusal("release", "--no-sandbox")
    assert not quiz.course.bundle("quiz").exists()
    quiz.set_master(master_cells())
    result = quiz.run("release", "--no-sandbox", "--due", "2027-07-01 23:59")
    assert "Due Thu 01 Jul 2027, 23:59 EDT" in result.stdout
    with quiz.gradebook() as book:
        assert str(book.find_assignment("quiz").duedate) == "2027-07-02 03:59:59"
