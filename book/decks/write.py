"""Writes the decks into slides/ on a built site."""

import re
import shutil
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from book.decks.built import BuiltChapter
from book.decks.computed import Computed, computed_for
from book.decks.markdown import MARKDOWN, NOTES_MARKDOWN
from book.decks.questions import room_question
from book.decks.source import LECTURES, DeckError, Slide, lectures, read_slides
from book.extensions.chapter import FIELD

HERE = Path(__file__).parent
TEMPLATES = Environment(loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined)
REVEAL = ["LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"]
COMMAND = re.compile(r"^!(\w.*)$", re.MULTILINE)
QUOTE = re.compile(r"@\[([\w-]+)\]")
EQUATION = re.compile(r"(\S+)(?: ([1-9])(?:-([1-9]))?)?( one-line)?")
FIGURE_RULE = re.compile(r"^\.w-", re.MULTILINE)
PAUSE = re.compile(r"^\. \. \.$", re.MULTILINE)


@dataclass
class Deck:
    """One lecture, with all that it takes from its chapter."""

    name: str
    chapter: BuiltChapter
    computed: Computed
    folder: Path
    figures: list[str] = field(default_factory=list)

    def render(self, slide: Slide) -> dict[str, Any]:
        """What the template shows of one slide."""
        more_notes: list[str] = []
        try:
            title, body, notes = (
                self.fill(text, slide) for text in (slide.title, slide.body, slide.notes)
            )
            steps = [self.render_step(step, slide, more_notes) for step in PAUSE.split(body)]
            number = slide.section and self.chapter.section_number(slide.section)
        except LookupError as error:
            raise DeckError(f"{slide.place}: {error.args[0]}.") from None
        return {
            "source": slide,
            "title": MARKDOWN.renderInline(title),
            "steps": steps,
            "section_number": number,
            "notes": NOTES_MARKDOWN.render("\n\n".join([notes, *more_notes])),
        }

    def fill(self, text: str, slide: Slide) -> str:
        text = QUOTE.sub(lambda asked: self.chapter.phrase(asked[1]), text)
        return FIELD.sub(lambda asked: self.computed[slide.section][asked[0]], text)

    def render_step(self, text: str, slide: Slide, notes: list[str]) -> str:
        return "".join(
            self.command(piece.split(), slide, notes) if index % 2 else MARKDOWN.render(piece)
            for index, piece in enumerate(COMMAND.split(text))
        )

    def command(self, words: list[str], slide: Slide, notes: list[str]) -> str:
        match words:
            case ["equation", *rest] if asked := EQUATION.fullmatch(" ".join(rest)):
                label, first, last, one_line = asked.groups()
                rows = range(int(first), int(last or first) + 1) if first else None
                return self.chapter.equation(label, rows, bool(one_line))
            case ["figure", label]:
                self.figures.append(label)
                return self.chapter.figure(label)
            case ["figure", label, "redrawn"]:
                self.figures.append(label)
                (self.folder / f"assets/{label}.svg").write_text(
                    self.computed[label]["svg"], "utf-8"
                )
                return self.chapter.figure(label, f"assets/{label}.svg")
            case ["table", *heading]:
                return self.chapter.table(slide.section, " ".join(heading))
            case ["question", name, seed] if seed.isdigit():
                question, key = room_question(name, int(seed))
                notes.append(key)
                return question
        raise LookupError(f"there is no command !{' '.join(words)}")

    def write(self, slides: list[Slide]) -> None:
        shown = [self.render(slide) for slide in slides]
        parts = [
            (part, sum(slide.minutes for slide in group))
            for part, group in groupby(slides, lambda slide: slide.part or "Opening")
        ]
        data = self.chapter.figure_data()
        page = TEMPLATES.get_template("deck.html").render(
            deck=self,
            slides=zip(shown, accumulate(slide.minutes for slide in slides), strict=True),
            parts=parts,
            styles=figure_styles(),
            scripts=[data[label] for label in self.figures if label in data],
        )
        (self.folder / f"{self.name}.html").write_text(page, "utf-8")


def figure_styles() -> list[str]:
    """The book's own stylesheets that have rules for the interactive figures."""
    sheets = sorted((LECTURES.parent / "_static").glob("*.css"))
    return [sheet.name for sheet in sheets if FIGURE_RULE.search(sheet.read_text("utf-8"))]


def write_decks(site: Path, cache: Path, pages: list[str]) -> None:
    """Write the decks of these chapters, or of all if none is named."""
    folder = site / "slides"
    shutil.copytree(HERE / "assets", folder / "assets", dirs_exist_ok=True)
    (folder / "reveal").mkdir(exist_ok=True)
    for path in REVEAL:
        shipped = files("sphinx_revealjs") / "_static/revealjs" / path
        (folder / "reveal" / shipped.name).write_bytes(shipped.read_bytes())
    for page, file in lectures().items():
        source = LECTURES.parent / f"{page}.md"
        if not source.exists():
            raise DeckError(f"{file.name}: no chapter has this name.")
        if page in pages or not pages:
            slides = read_slides(file)
            computed = computed_for(page, slides, source, cache)
            Deck(file.stem, BuiltChapter(site / f"{page}.html"), computed, folder).write(slides)
