"""What passes on the student's machine, and may yet be graded otherwise than they expect."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from coursekit.checks.visible import VisibleCases
from coursekit.reading.assemble import released
from coursekit.reading.cells import MasterCell
from coursekit.reading.program import Program

WRITTEN_MODULE = re.compile(r"""open\(["'](\w+)\.py["'], ["'][wa]""")  # as by %%writefile
HAS_FALLBACK = re.compile(r"except\b.*(Import|ModuleNotFound)Error")
FULL_PATH = re.compile(r"""["']((?:~?/(?!tmp/)|[A-Za-z]:[\\/]+)[\w .-]+[\\/][^"'\n]*)["']""")


def forewarnings(
    program: Program, master: Sequence[MasterCell], cases: VisibleCases
) -> Iterator[str]:
    grader = cases.grader
    known = {*sys.stdlib_module_names, *grader.libraries}
    known |= {Path(name).parts[0].removesuffix(".py") for name in grader.files}
    known.update(*(WRITTEN_MODULE.findall(step.statement.text) for step in program.steps))
    known.update(*(each.libraries for each in released(master, "given", "solution", "test")))
    used = program.reach(name for cell in master for name in cell.asks)
    makers = [program.steps[at].statement for name in used for at in program.makers[name]]
    needed = [each for each in makers if not HAS_FALLBACK.search(each.text)]
    for library in sorted({name for each in needed for name in each.libraries} - known):
        if Path(f"{library}.py").exists() or Path(library).is_dir():
            yield f"Your answers import your own `{library}`, but only the notebook is handed in."
        else:
            yield f"Your answers import `{library}`, which the grader may not have."
    for path in sorted({path for each in makers for path in FULL_PATH.findall(each.text)}):
        yield f"Your answers use `{path}`, but the grader has only the assignment's own folder."
    for position, cell in enumerate(master):
        question = cases.exercises.get(cell.exercise)
        place = question.places(program, position)[0] if question and question.is_timed else 0
        if place > program.stands.get(position, 0):
            yield (
                f"The model that is graded uses {program.steps[place - 1].label}, which is below "
                "its check. If that cell is only an experiment, start it with `# Demo`."
            )
    if sys.version_info[:2] > grader.python:
        yield (
            "The grader has Python {}.{}, which is older than yours. ".format(*grader.python)
            + "Use no syntax or library function that was added since."
        )
