"""Finds equations, phrases, figures and tables in a chapter's built page, by their labels."""

import re
from copy import copy
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from bs4.filter import SoupStrainer

from book.extensions.downloads import NotebookMarkdown

SENTENCE_END = re.compile(r"(?<!\\)[.,](?=\s*(?:\\end\{\w+\})?\s*$)")
ALIGNED = re.compile(r"\\(?:begin|end)\{(?:aligned|gathered)\}")
ROW_END = re.compile(r"\\\\(?:\[\w+\])?")


class BuiltChapter:
    """Each method raises LookupError if the chapter no longer has what is asked for."""

    def __init__(self, file: Path) -> None:
        only_article = SoupStrainer("article")
        self.article = BeautifulSoup(
            file.read_text("utf-8"), "html.parser", parse_only=only_article
        )
        for link in self.article.find_all(class_="headerlink"):
            link.decompose()
        self.by_id = {tag["id"]: tag for tag in self.article.find_all(id=True)}
        self.number, _, self.title = (
            self.article.find_all("h1", limit=1)[0].get_text().partition(". ")
        )

    def labelled(self, label: str) -> Tag:
        for name in (label, f"equation-{label}"):  # Sphinx renames an equation that it numbers.
            if name in self.by_id:
                return self.by_id[name]
        raise LookupError(f"the chapter has no label {label}")

    def section(self, label: str) -> Tag:
        target = self.labelled(label)
        return target if target.name == "section" else target.find_parents("section")[0]

    def section_number(self, label: str) -> str:
        [number] = self.section(label).find_all(class_="section-number", limit=1)
        return number.get_text().strip(". ")

    def equation(self, label: str, rows: range | None, one_line: bool) -> str:
        """These `rows`, counted from 1, or all. `one_line` joins what was broken for a phone."""
        text = self.labelled(label).get_text().strip()
        number, _, tex = text.removesuffix(r"\]").partition(r"\[")
        tex = tex.removeprefix(r"\begin{split}").removesuffix(r"\end{split}").strip()
        lines = ROW_END.split(ALIGNED.sub("", tex))
        if rows is not None:
            if not rows or rows[-1] > len(lines):
                raise LookupError(f"{label} has rows 1-{len(lines)}")
            lines = [lines[row - 1] for row in rows]
            tex = r"\begin{aligned}" + r"\\".join(lines) + r"\end{aligned}"
        if one_line:
            tex = re.sub(r",\s*\\\\", r",\\qquad ", r"\\".join(lines))
            tex = tex.replace(r"\\", "").replace("&", "")
        return formula(SENTENCE_END.sub("", tex), number.strip())

    def phrase(self, label: str) -> str:
        """A labelled part of a sentence, as Markdown on one line."""
        return " ".join(NotebookMarkdown().convert(str(self.labelled(label))).split())

    def figure(self, label: str, picture: str = "") -> str:
        """The plot, or another `picture` of it. `figures/mount.mjs` makes it live if it can be."""
        image = copy(self.labelled(label).select("img")[0])
        image["src"] = picture or image["src"]
        return f'<figure id="{label}">{image}</figure>'

    def figure_data(self) -> dict[str, Tag]:
        return {str(tag.get("data-figure")): tag for tag in self.article.find_all("script")}

    def table(self, section: str, heading: str) -> str:
        """The section's one table with a cell of this text in its first row."""
        found = [
            table
            for table in self.section(section).find_all("table")
            if heading in map(as_written, table.select("thead th"))
        ]
        if len(found) != 1:
            raise LookupError(f'section {section} has {len(found)} tables headed "{heading}"')
        return str(found[0])


def as_written(cell: Tag) -> str:
    return re.sub(r"\\[()]", "$", cell.get_text().strip())


def formula(tex: str, number: str = "") -> str:
    credit = f'<span class="number">{number}</span>' if number else ""
    return f'<div class="formula"><div class="math">\\[{escape(tex)}\\]</div>{credit}</div>'
