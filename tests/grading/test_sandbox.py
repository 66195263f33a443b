"""The sandbox starts wherever the autograder is installed, and says so when it cannot."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from autograder.questions.cases import HiddenCases
from autograder.sandbox import SandboxError, self_test, startup, view
from autograder.sandbox.interpreter import Mode
from autograder.sandbox.watchdog import is_busy
from maxent_course import MASTERS

GRADE = """
import pickle, sys
from autograder.grading import grade_notebook
notebook, tests = pickle.load(open(sys.argv[1], "rb"))
result = grade_notebook(notebook, tests)
print(result.points, result.repairs, grade_notebook.__code__.co_filename, flush=True)
"""


@pytest.fixture
def only_mode(monkeypatch):
    def use(mode):
        startup.close()
        monkeypatch.setattr(startup, "modes", lambda sandboxed: [mode])

    yield use
    startup.close()


def job(draft, folder):
    (folder / "job").write_bytes(pickle.dumps((draft.to_bytes(), draft.tests)))
    return str(folder / "job")


@pytest.mark.parametrize(
    "mode",
    [
        pytest.param(Mode(sandboxed=True, warm=False), marks=pytest.mark.sandbox),
        Mode(sandboxed=False, warm=False),
    ],
    ids=["where namespaces cannot nest", "as on macOS"],
)
def test_a_new_interpreter_for_each_student(draft, only_mode, mode):
    only_mode(mode)
    draft.write("binary_features", "import os\ndef binary_features(*_, **__):\n    os._exit(0)")
    assert draft.failed(mode.sandboxed) == ["binary_features"]


def test_without_a_sandbox_a_students_processes_still_end(draft):
    draft.add("import os, time\nif not os.fork():\n    os.setsid(); time.sleep(60); os._exit(0)")
    draft.add("import psutil\nraise ValueError(psutil.Process().children()[0].pid)")
    pid = int(draft.grade().repairs[0].rpartition(" ")[2])
    assert not is_running(pid)


def is_running(pid):
    try:
        process = psutil.Process(pid)
        for _ in range(100):
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            psutil.wait_procs([process], timeout=0.1)
    except psutil.NoSuchProcess:
        return False
    return True


def test_without_bubblewrap_it_explains(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match=r"apt install bubblewrap.*WSL.*--no-sandbox"):
        self_test()


@pytest.mark.sandbox
def test_bubblewraps_own_complaint_is_passed_on(monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match="bwrap: No permissions"):
        self_test()


@pytest.mark.sandbox
def test_the_self_test_notices_a_course_in_sight(shipped_course, monkeypatch):
    self_test(shipped_course)
    monkeypatch.setattr(view, "SYSTEM", (*view.SYSTEM, str(shipped_course.folder)))
    monkeypatch.setattr(startup, "modes", lambda sandboxed: [Mode(True, warm=True)])
    with pytest.raises(SandboxError, match=r"students could read .*autograder\.toml"):
        self_test(shipped_course)


@pytest.mark.sandbox
def test_threads_share_it_and_it_is_started_again_if_it_dies(draft):
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(draft.failed, [True, True])) == [[], []]
    (interpreter,) = startup._current
    (warm,) = psutil.Process(interpreter.pid).children()
    warm.kill()
    assert not is_running(interpreter.pid)
    assert draft.failed(True) == []


@pytest.mark.sandbox
def test_a_sandbox_killed_midway_is_not_held_against_the_student(draft, monkeypatch):
    def kill_and_judge(question, student):
        monkeypatch.undo()
        student.worker()
        (warm,) = psutil.Process(startup._current[0].pid).children()
        warm.kill()
        assert not is_running(warm.pid)
        return HiddenCases.judge(question, student)

    monkeypatch.setattr("autograder.questions.cases.HiddenCases.judge", kill_and_judge)
    with pytest.raises(SandboxError, match="Grade again"):
        draft.grade(True)


@pytest.mark.sandbox
def test_it_ends_with_a_grader_that_is_killed(draft, tmp_path):
    draft.add("import time\ntime.sleep(1000)")
    with subprocess.Popen([sys.executable, "-c", GRADE, job(draft, tmp_path)]) as grader:
        while len(family := psutil.Process(grader.pid).children(recursive=True)) < 4:
            with pytest.raises(subprocess.TimeoutExpired):
                grader.wait(0.2)
        grader.send_signal(signal.SIGKILL)
    assert not any(is_running(process.pid) for process in family)


@pytest.mark.sandbox
def test_installed_under_a_home_folder_with_spaces(draft, tmp_path):
    home = tmp_path / "my home"
    venv.create(home / "my env", symlinks=True)
    (packages,) = (home / "my env").glob("lib/python*/site-packages")
    for name in ("autograder", "coursekit", "maxent_course", "ref_impl"):
        shutil.copytree(view.package_folder(name), packages / name)
    shutil.copytree(MASTERS, packages / "maxent_course" / "masters", dirs_exist_ok=True)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (home / "diary").write_text("private")
    secrets = [str(packages / name) for name in ("autograder", "maxent_course", "ref_impl")]
    draft.add(
        f"import os\nassert os.listdir({str(home)!r}) == ['my env']\n"
        f"assert [os.listdir(folder) for folder in {secrets}] == [[], [], []]"
    )
    printed = subprocess.check_output(
        [home / "my env" / "bin" / "python", "-c", GRADE, job(draft, tmp_path)],
        cwd=home,
        env=os.environ | {"HOME": str(home), "PYTHONPATH": ""},
        text=True,
    )
    grade_py = Path(packages, "autograder", "grading", "grade.py")
    assert printed.strip() == f"{draft.tests.max_points} [] {grade_py}"


def test_a_thread_that_waits_for_a_core_counts_as_busy():
    code = (
        "import hashlib, threading\n"
        "work = threading.Thread(target=hashlib.pbkdf2_hmac, args=['sha256', b'', b'', 10**9])\n"
        "work.start(); print(flush=True); work.join()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            process = psutil.Process(child.pid)
            while psutil.LINUX and process.status() != psutil.STATUS_SLEEPING:
                time.sleep(0.01)
            assert any(is_busy(process) or time.sleep(0.05) for _ in range(100))
        finally:
            child.kill()
