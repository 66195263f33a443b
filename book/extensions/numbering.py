"""Numbers the chapters from 0, where Sphinx starts from 1, and the equations without gaps."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment


def lowered(number: tuple[int, ...]) -> tuple[int, ...]:
    return (number[0] - 1, *number[1:]) if number else number


def start_from_zero(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Lower the chapter's part of every section, figure, exercise and equation number."""
    for page, sections in env.toc_secnumbers.items():
        for numbers in [sections, *env.toc_fignumbers.get(page, {}).values()]:
            numbers.update({anchor: lowered(number) for anchor, number in numbers.items()})
        for node in [env.titles[page], *env.tocs[page].findall(nodes.reference)]:
            if node.get("secnumber"):
                node["secnumber"] = list(lowered(node["secnumber"]))
    return []


def hide_labels(app: Sphinx, tree: nodes.document) -> None:
    """Sphinx counts every formula that has an id, even one labelled only for a slide's sake."""
    for formula in tree.findall(nodes.math_block):
        if not formula.get("label"):
            formula["hidden_ids"], formula["ids"] = formula["ids"], []


def restore_labels(app: Sphinx, tree: nodes.document, page: str) -> None:
    for formula in tree.findall(nodes.math_block):
        formula["ids"] += formula.attributes.pop("hidden_ids", [])


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", hide_labels)
    app.connect("doctree-resolved", restore_labels)
    # Sphinx assigns its numbers in the same event, at the default priority of 500.
    app.connect("env-get-updated", start_from_zero, priority=900)
