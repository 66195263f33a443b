"""The last cell: reads and runs the saved notebook as the grader will, with the visible cases."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from coursekit.checks.commands import panel_of, present
from coursekit.checks.display import Panel
from coursekit.checks.forewarnings import forewarnings
from coursekit.checks.lending import follow_through
from coursekit.checks.local_worker import LocalWorker
from coursekit.checks.ordinary import OrdinaryTest, statements_of
from coursekit.checks.question import Outcome, Question, examine
from coursekit.checks.visible import NoCases, VisibleCases, find_cases
from coursekit.reading.answers import find_answer, is_untouched
from coursekit.reading.assemble import assemble, released
from coursekit.reading.cells import MasterCell, master_cell, read_cells
from coursekit.reading.matching import Matched, match
from coursekit.reading.program import Program
from coursekit.reading.rerun import Rerun

HEADING = re.compile(r"^#+ +(.+)$", re.MULTILINE)
UNCHECKED = "Changes made since it was saved were not checked."


def ready_to_hand_in(assignment: str) -> None:
    """Run the saved notebook from the top, and say whether anything is left to do."""
    namespace = sys._getframe(1).f_globals
    present(lambda: _panel(find_cases(assignment), namespace), namespace)


def _panel(cases: VisibleCases, namespace: dict[str, Any]) -> Panel:
    notebook, description = _saved_notebook(cases.assignment, namespace)
    try:
        master = cases.cells or _as_released(notebook)
        matched = match(read_cells(notebook), master)
        program = assemble(matched, master)
        outcomes = rehearse(program, master, cases)
    except (ValueError, OSError) as error:
        return Panel("failed", f"Not ready: {description} cannot be run.", str(error))

    panels = [panel_of(outcome, cases) for outcome in outcomes]
    unanswered = list(_unanswered(matched, master))
    warnings = list(forewarnings(program, master, cases))
    lines = [panel.line for panel in panels] + unanswered + [f"! {each}" for each in warnings]
    if not unanswered and all(panel.state == "passed" for panel in panels):
        state, but = ("warned", ", but see the warning") if warnings else ("passed", "")
        return Panel(state, f"Ready to hand in{but}: {description}.", UNCHECKED, "\n".join(lines))

    advice = f"You can hand it in all the same, and what passes will count. {UNCHECKED}"
    if any(panel.state != "passed" for panel in panels):
        advice += (
            " If a check passes above and not here, save the notebook and try again. If that does "
            "not help, your code relies on a cell that you have since changed or deleted, on "
            "another file, or on a `# Demo` cell, which never replaces what is defined elsewhere."
        )
    # A failure that happens only here cannot be looked into with `check`.
    lines += [f"\n{panel.text()}" for panel in panels if panel.state == "failed"][:1]
    return Panel("failed", f"Not finished: {description}.", advice, "\n".join(lines))


def rehearse(program: Program, master: Sequence[MasterCell], cases: VisibleCases) -> list[Outcome]:
    """The outcome of each test that has a visible part."""
    questions: dict[int, Question] = {
        at: cases.exercises[cell.exercise] if cell.exercise else OrdinaryTest(master, at)
        for at, cell in enumerate(master)
        if cell.role == "test" and statements_of(cell)
    }
    given = {name: cases.folder / name for name in cases.grader.files}
    setting = {
        "files": {name: path.read_bytes() for name, path in given.items() if path.is_file()},
        "protected": sorted(program.protected),
        "timed": any(question.is_timed for question in questions.values()),
        "hidden": cases.grader.hidden,
    }
    # A given import is never too slow, however long this machine takes over torch.
    preload = [module for each in released(master, "given") for module in each.imports]
    new_worker = partial(LocalWorker, setting, preload, cases.grader.memory_mb)
    student = Rerun(program, new_worker, cases.grader.cpu_seconds)
    return list(follow_through(questions, examine(questions, master, student), student).values())


def _as_released(notebook: bytes) -> list[MasterCell]:
    """Cases of format 1 do not describe the master, so the notebook's own metadata must."""
    cells = []
    for cell in map(master_cell, json.loads(notebook)["cells"]):
        checked = re.findall(r"^check\(.(\w+)", cell.source, re.M) if cell.role == "test" else []
        stub = "YOUR ANSWER HERE" if cell.is_written else cell.released
        cell = replace(cell, released=stub, exercise="".join(checked[:1]), functions=checked[:1])
        cells += [cell] if cell.grade_id or cell.role == "demo" else []
    return cells


def _unanswered(matched: Sequence[Matched], master: Sequence[MasterCell]) -> Iterator[str]:
    question = "A written question"
    for position, cell in enumerate(master):
        if cell.role == "text":
            question = [question, *HEADING.findall(cell.released)][-1]
        elif cell.is_written and is_untouched(
            find_answer(position, matched, master)[0] or "", cell
        ):
            yield f"○ {question} has no answer yet."


def _saved_notebook(assignment: str, namespace: dict[str, Any]) -> tuple[bytes, str]:
    """The notebook's bytes, and words that tell the student which copy they are."""
    if "google.colab" in sys.modules:
        # Colab keeps the notebook off the runtime's disk, where there is only the blank one.
        try:
            request = sys.modules["google.colab"]._message.blocking_request
            notebook = request("get_ipynb", timeout_sec=30)["ipynb"]
        except Exception:
            raise NoCases(
                "Colab did not hand over the notebook. Restart the session, run all cells, and "
                "read the checks. Then download it as an .ipynb file."
            ) from None
        return json.dumps(notebook).encode(), "this notebook (download it as an .ipynb file)"

    # VS Code and Jupyter name the open file, but Jupyter's name is stale after a rename.
    named = [namespace.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME")]
    nearby = sorted(Path.cwd().glob("*.ipynb"), key=lambda path: -path.stat().st_mtime)
    for path in [*(Path(name) for name in named if name), *nearby]:
        if path.is_file() and assignment.encode() in (text := path.read_bytes()):
            minutes = round(max(0, time.time() - path.stat().st_mtime) / 60)
            when = f"{minutes} minute{'s' * (minutes > 1)} ago" if minutes else "just now"
            return text, f"{path.name}, saved {when}"
    raise NoCases(f"No saved notebook of {assignment} is in {Path.cwd()}. Save it there.")
