"""Which statements of a student's notebook run, and in what order.

Their own code runs. A demo supplies only what would otherwise be missing, and never overrides.
"""

import builtins
from collections.abc import Iterable, Sequence

from coursekit.reading.cells import DEMO, MasterCell
from coursekit.reading.matching import Matched
from coursekit.reading.program import Program, Step
from coursekit.reading.statements import Statement, defined_names, parse

LONGEST_JOIN = 20_000  # characters; each join parses all that came before it again


def assemble(matched: Sequence[Matched], master: Sequence[MasterCell]) -> Program:
    whole, seen, theirs = Program(), set[str](), set[str]()
    skipped = _keys(master, "test", "demo") - _keys(master, "given", "solution")
    for each, text in _code_cells(matched, master, whole.repairs):
        parsed, label = parse(text), f"cell {each.cell.number}"
        original = None if each.position is None else master[each.position]
        role = _role(text, original)
        if parsed.had_magics and role != "demo":
            whole.repairs.append(f"Passed over the magics or shell lines in {label}.")
        if parsed.error and role != "demo":
            whole.faults.append((each.after, f"{label.capitalize()}, {parsed.error}"))
        asked = original.asks if original else set()
        for statement in parsed.statements:
            if "__future__" in statement.imports and statement.key in seen:
                continue  # it holds for the rest of the notebook
            seen |= {statement.key} if role != "demo" else set()
            # A line that a demo has too is still theirs if it gives one of their names a value.
            names = asked if role == "test" else asked | theirs
            is_own = statement.key not in skipped or bool(statement.binds & names)
            # A definition in a test cell means that cells were merged, or a copy was reused.
            is_own &= role != "demo" and (role != "test" or statement.is_light)
            theirs |= statement.binds if is_own and role != "given" else set()
            whole.steps.append(Step(statement, label, text, each.after, each.cell.number, is_own))
            if original and text == original.released and statement.text.startswith("raise "):
                break  # the rest of a cell that nobody has worked on earns nothing

    _drop_leftover_stubs(whole, master)
    _restore_given(whole, master)
    _supply(whole, master)
    steps = [step for step in whole.steps if step.is_own or step.supplies]
    tests = (at for at, cell in enumerate(master) if cell.role == "test")
    stands = {at: _stand(at, steps, matched) for at in tests}
    protected, undoing = _protected(steps, master), _undoing(steps, master)
    return Program(steps, stands, protected, undoing, whole.repairs, whole.faults)


def released(master: Sequence[MasterCell], *roles: str) -> list[Statement]:
    cells = [cell for cell in master if cell.kind == "code" and cell.role in roles]
    return [statement for cell in cells for statement in parse(cell.released).statements]


def imports_and_constants(master: Sequence[MasterCell]) -> list[Statement]:
    return [each for each in released(master, "given") if each.is_light and not each.is_definition]


def _role(text: str, original: MasterCell | None) -> str:
    if DEMO.match(text):
        return "demo"
    # A demo whose heading was taken off is the student's own, as is any other cell of theirs.
    return "added" if not original or DEMO.match(original.released) else original.role


def _keys(master: Sequence[MasterCell], *roles: str) -> set[str]:
    return {statement.key for statement in released(master, *roles)}


def _code_cells(
    matched: Sequence[Matched], master: Sequence[MasterCell], repairs: list[str]
) -> list[tuple[Matched, str]]:
    """Each code cell with its text, to which the rest of a definition that was split is joined."""
    as_code = {each.position for each in matched if each.cell.kind == "code"}
    cells: list[tuple[Matched, str]] = []
    for each in matched:
        cell, original = each.cell, None if each.position is None else master[each.position]
        if cell.kind != "code":
            if not original or not original.is_coded or each.position in as_code:
                continue
            repairs.append(f"Ran cell {cell.number}, an answer that had been turned into text.")
        elif original and original.kind != "code" and not defined_names(cell.text):
            continue  # prose that was turned into code
        if cells and _continues(cells[-1][1], cell.text):
            cells[-1] = cells[-1][0], f"{cells[-1][1]}\n{cell.text}"
            repairs.append(f"Joined cell {cell.number} to the code above, which it continues.")
        else:
            cells.append((each, cell.text))
    return cells


def _continues(above: str, below: str) -> bool:
    if len(above) > LONGEST_JOIN:
        return False
    if not below.lstrip("\n").startswith((" ", "\t")) and not parse(above).error:
        return False
    apart, joined = [parse(above), parse(below)], parse(f"{above}\n{below}")
    count = sum(len(parsed.statements) for parsed in apart)
    mends = any(parsed.error for parsed in apart) or len(joined.statements) < count
    # A whole definition that merely starts with a stray space is no continuation.
    swallows = defined_names(below) - defined_names(f"{above}\n{below}")
    return mends and not joined.error and (not swallows or joined.statements[-1].is_class)


def _drop_leftover_stubs(whole: Program, master: Sequence[MasterCell]) -> None:
    """A blank stub replaces nothing that the student wrote, above it or in a demo."""
    stubs, kept = _keys(master, "solution"), []
    definitions = [step for step in whole.steps if step.statement.is_definition]
    written = [step for step in definitions if step.statement.key not in stubs]
    above, in_demos = set[str](), _bound(step for step in written if not step.is_own)
    for step in whole.steps:
        statement = step.statement
        elsewhere = above | in_demos if "NotImplementedError" in statement.reads else above
        if statement.is_definition and statement.key in stubs and statement.binds <= elsewhere:
            name = min(statement.binds)
            whole.repairs.append(f"Passed over an unchanged copy of {name} in {step.label}.")
        else:
            kept.append(step)
        if statement.is_definition and statement.key not in stubs and step.is_own:
            above |= statement.binds
    whole.steps = kept


def _bound(steps: Iterable[Step]) -> set[str]:
    return {name for step in steps for name in step.statement.binds}


def _restore_given(whole: Program, master: Sequence[MasterCell]) -> None:
    """Put back given code that was deleted. What the student changed stays as they had it."""
    steps = whole.steps
    keys = {step.statement.key for step in steps if step.is_own}
    for position, cell in enumerate(master):
        given = [each for each in released([cell], "given") if each.key not in keys]
        bound = _bound(s for s in steps if s.is_own and s.after <= position) if given else set()
        lost = [
            Step(statement, f"given cell {position + 1}", cell.released, position)
            for statement in given
            if not (statement.binds and statement.binds <= bound)
        ]
        if lost:
            # Before the first answer that may need it, and after what is left of its own cell.
            place = next((at for at, s in enumerate(steps) if s.after > position), len(steps))
            steps[place:place] = lost
            whole.repairs.append(f"Put back given code, from cell {position + 1} as released.")


def _supply(whole: Program, master: Sequence[MasterCell]) -> None:
    """Find what the answers and the tests need, and only a cell that is skipped provides."""
    asked = {name for cell in master for name in cell.asks}
    tests = released(master, "test")
    tested = {name for each in tests if not each.calls & {"check"} for name in each.reads}
    seen = asked | tested.difference(*(each.binds for each in tests))
    waiting, stars = sorted(seen), [whole.steps[at] for at in whole.makers["*"]]
    while waiting:
        name = waiting.pop()
        makers = [whole.steps[at] for at in whole.makers[name]]
        if any(step.statement.imports for step in makers):  # `plt.show()` does not make `plt`
            makers = [step for step in makers if name in step.statement.binds]
        binders = [step for step in makers if name in step.statement.binds]
        if name in asked:  # `score = score(theta, f)` is no answer
            own = (step.statement for step in binders if step.is_own)
            is_missing = not any(each.is_definition or name not in each.reads for each in own)
        else:
            is_missing = not hasattr(builtins, name) and not (binders and binders[0].is_own)
        spare = [step for step in binders or stars if not step.is_own]
        if is_missing and spare:
            first = next((step for step in spare if name in master[step.after].asks), spare[0])
            for step in (first, *(each for each in makers if each.number == first.number)):
                step.supplies.add(name)
        for step in makers:
            if step.is_own or name in step.supplies:
                waiting += sorted(step.statement.reads - seen)
                seen |= step.statement.reads


def _stand(position: int, steps: Sequence[Step], matched: Sequence[Matched]) -> int:
    """The place of the student's test cell or, if that is gone, of the cell that came before."""
    copies = [each.cell.number for each in matched if each.position == position]
    before = [(each.after, each.cell.number) for each in matched if each.after < position]
    number = copies[0] if copies else max(before, default=(0, 0))[1]
    above = (s.number <= number if s.number else s.after < position for s in steps)
    return max((place for place, is_above in enumerate(above, 1) if is_above), default=0)


def _protected(steps: Sequence[Step], master: Sequence[MasterCell]) -> set[str]:
    names = {name for step in steps for name in step.statement.calls}
    names.update(*(cell.functions for cell in master))
    for each in released(master, "given"):
        names = names | each.binds if each.imports or each.is_definition else names - each.binds
    return names.difference(*(cell.variables for cell in master))


def _undoing(steps: Sequence[Step], master: Sequence[MasterCell]) -> list[Step]:
    """Give back the names that lines such as `BIAS = 0.5` or `from numpy import *` took over.

    A function that the student defined under such a name is their work, and stays.
    """
    given, theirs = _keys(master, "given"), [step.statement for step in steps if step.is_own]
    taken = set[str]().union(*(each.binds for each in theirs if each.key not in given))
    if "*" in taken:
        taken.update(*(step.statement.reads for step in steps))
    taken -= {name for each in theirs if each.is_definition for name in each.binds}
    taken -= {name for cell in master for name in cell.asks}
    sources = [(parse("from builtins import *").statements[0], taken & vars(builtins).keys())]
    sources += [(each, taken & each.binds) for each in imports_and_constants(master)]
    return [
        Step(each, "given code", each.text, -1, is_own=False, supplies=names)
        for each, names in sources
        if names
    ]
