"""What a lecture must have, and what it takes from its chapter."""

import re
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup

from autograder.quiz import problems
from book.build import SOURCE
from book.decks import computed, write
from book.decks.built import BuiltChapter
from book.decks.questions import room_question
from book.decks.source import DeckError, lectures, read_slides
from book.extensions.chapter import FIELD
from maxent_course import MASTERS

CHAPTERS = sorted(SOURCE.glob("chapters/*.md"))[1:]
CHAPTER = """---
kernelspec: {name: python3, display_name: Python 3}
---
# Title
(first)=
## First
```{code-cell}
x = 1
```
```{code-cell}
x = -2
```
(second)=
## Second
```{code-cell}
x = 3
```
"""
PAGE = r"""<article><h1>4. Title</h1>
<section id="first"><h2><span class="section-number">4.1. </span>First</h2>
<div id="equation-eq-sum">(4.7)\[\begin{split}\begin{aligned}
&amp; a &lt; b \\[1ex] &amp;+ c . \end{aligned}\end{split}\]</div>
<div id="eq-steps">\[\begin{split}\begin{aligned}
x &amp;= 1, \\ y &amp;= 2, \\[1ex] z &amp;= 3 . \end{aligned}\end{split}\]</div>
<p>So <span id="quote-half"><em>the</em>
gets <span class="math">\(p_1 = 1/2\)</span></span>.</p>
<table><thead><tr><th>rate \(k\)</th></tr></thead></table>
</section></article>"""
NOTES = "\n\nNotes, 1 min: Ask.\n\n"
NUMBER = re.compile(r"\d*\.\d+\b|\d+%|\b[1-9]\d* ?/ ?\d+\b|\\[dt]?frac\{?\d+\}?\{?\d+")
LONGEST_INLINE = 45  # characters of TeX
# What an example is given, and what to set a figure to. None of these is a result.
GIVEN = {
    "05-climbing": {"0.1", "0.6"},
    "08-real-text": {"0.8", "80%", "99%", "100%"},
    "13-attention": {"90%"},
}


def typed(text):
    """The formulas and numbers that a deck does not take from its chapter."""
    fields = [re.sub(r":[^:\]]*\}$|np\.\w+", "", field) for field in FIELD.findall(text)]
    prose = FIELD.sub("x", text)
    displays = re.findall(r"\$\$.*?\$\$", prose, re.DOTALL)
    prose = re.sub(r"\$\$.*?\$\$", "", prose, flags=re.DOTALL)
    return [
        *displays,
        *(tex for tex in re.findall(r"\$(.*?)\$", prose, re.DOTALL) if len(tex) > LONGEST_INLINE),
        *NUMBER.findall(prose),
        *(field for field in fields if "." in "".join(NUMBER.findall(field))),
        *(field for field in fields if not re.search("[a-zA-Z]", field)),  # It uses no variable.
    ]


@pytest.fixture
def lecture(tmp_path, monkeypatch):
    """Writes a lecture with these parts and slides, and gives its slides."""
    file = tmp_path / "04-title.md"
    monkeypatch.setattr(computed, "lectures", lambda: {"page": file})

    def lecture(text):
        file.write_text(f"Why?{NOTES}{text}{NOTES}", "utf-8")
        return read_slides(file)

    return lecture


@pytest.fixture
def deck(tmp_path):
    (tmp_path / "page.html").write_text(PAGE, "utf-8")
    return write.Deck("04-title", BuiltChapter(tmp_path / "page.html"), {}, tmp_path)


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.stem)
def test_each_chapter_has_a_lecture_with_questions_and_its_live_figures(chapter):
    slides = read_slides(lectures()[f"chapters/{chapter.stem}"])
    shown = "\n".join(slide.body for slide in slides)
    assert 50 <= sum(slide.minutes for slide in slides) <= 75
    seeds = re.findall(r"^!question \w+ (\d+)$", shown, re.MULTILINE)
    assert 2 <= len(seeds) <= 3 and max(map(int, seeds)) <= 11  # Exams avoid these versions.
    live = re.findall(r"figure: (\S+)\ninteractive:", chapter.read_text("utf-8"))
    assert all(f"!figure {label}" in shown for label in live)


@pytest.mark.parametrize("file", lectures().values(), ids=lambda file: file.stem)
def test_a_deck_types_no_formula_or_result_of_its_own(file):
    assert set(typed(file.read_text("utf-8"))) == GIVEN.get(file.stem, set())


@pytest.mark.parametrize(
    "text",
    [
        "$$\na = b\n$$",
        r"So $\log p(y \mid x) = \theta \cdot f(x, y) - \log Z(x)$.",
        "Notes, 1 min: It is 0.47.",
        "It gets 77% right.",
        "$p = 4/56$",
        r"$\frac{4}{56}$",
        "@{2 / 91:.3f}",
        "@{np.exp(2):.2f}",
        "@{slope(0.2):.2f}",
    ],
)
def test_each_way_to_type_one_would_be_found(text):
    assert typed(text)


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.stem)
def test_a_chapter_and_its_deck_link_to_each_other(site, chapter):
    name = f"{chapter.stem}.html"
    page = (site / "chapters" / name).read_text("utf-8")
    assert f'href="../slides/{name}"' in page
    deck = BeautifulSoup((site / "slides" / name).read_text("utf-8"), "html.parser")
    for tag in deck.select("[href], [src]"):
        link = urlsplit(tag.get("href", tag.get("src")))
        assert (site / "slides" / link.path).is_file()
        assert (
            f"chapters/{name}" not in link.path
            or not link.fragment
            or f'id="{link.fragment}"' in page
        )


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.stem)
def test_a_label_for_a_slide_takes_no_equation_number(site, chapter):
    page = (site / f"chapters/{chapter.stem}.html").read_text("utf-8")
    numbers = re.findall(r'class="eqno">\(\d+\.(\d+)\)', page)
    cited = re.findall(r"\$\$ \(eq-", chapter.read_text("utf-8"))
    assert list(map(int, numbers)) == list(range(1, len(cited) + 1))


def test_a_number_is_the_one_at_the_end_of_its_section_and_is_kept(lecture, tmp_path, monkeypatch):
    slides = lecture(f"# A (first)\n## a\n@{{x}}{NOTES}# B\n## b\n@{{x:.1f}}")
    (tmp_path / "chapter.md").write_text(CHAPTER)
    expected = {"first": {"@{x}": "−2"}, "": {"@{x:.1f}": "3.0"}}
    assert computed.computed_for("page", slides, tmp_path / "chapter.md", tmp_path) == expected
    (tmp_path / "chapter.md").unlink()
    assert computed.computed_for("page", slides, tmp_path / "chapter.md", tmp_path) == expected


def test_a_variable_that_has_gone_names_the_slide(lecture, tmp_path):
    lecture("# A (first)\n## a\n@{y}")
    with pytest.raises(DeckError, match=r"04-title.md:6: .*NameError"):
        computed.run_chapter(CHAPTER, "page", tmp_path)


@pytest.mark.parametrize(
    ("section", "line", "message"),
    [
        ("gone", "Text", "no label gone"),
        ("first", "!equation eq-gone", "no label eq-gone"),
        ("first", "!equation eq-steps 3-4", "eq-steps has rows 1-3"),
        ("first", "!equation eq-steps 2-1", "eq-steps has rows 1-3"),
        ("first", "@[quote-gone]", "no label quote-gone"),
        ("first", "!figure fig-gone", "no label fig-gone"),
        ("first", "!table gone", '0 tables headed "gone"'),
        ("first", "!question gone 1", "no problem gone"),
        ("first", "!equations eq-sum", "no command !equations"),
    ],
)
def test_a_label_that_has_gone_fails_the_build(lecture, deck, section, line, message):
    with pytest.raises(DeckError, match=f"04-title.md:6: .*{message}"):
        deck.write(lecture(f"# A ({section})\n## a\n{line}"))


def test_a_slide_needs_notes(lecture):
    with pytest.raises(DeckError, match=r"04-title.md:5: end the slide with"):
        lecture("## a\nText\n## b")


def test_an_equation_keeps_its_number_and_can_be_put_on_one_line(lecture, deck):
    slide = lecture("# A (first)\n## a\n!equation eq-sum one-line\n!table rate $k$")[1]
    shown = BeautifulSoup(deck.render(slide)["steps"][0], "html.parser")
    assert "".join(shown.select_one(".formula").text.split()) == r"\[a<b+c\](4.7)"
    assert shown.select("table")


@pytest.mark.parametrize(
    ("rows", "tex"),
    [
        ("2", r"\begin{aligned}y&=2\end{aligned}"),
        ("2-3", r"\begin{aligned}y&=2,\\z&=3\end{aligned}"),
        ("1-2 one-line", r"x=1,\qquady=2"),
    ],
)
def test_rows_of_an_equation_that_has_no_number(lecture, deck, rows, tex):
    slide = lecture(f"# A (first)\n## a\n!equation eq-steps {rows}")[1]
    shown = BeautifulSoup(deck.render(slide)["steps"][0], "html.parser")
    assert "".join(shown.text.split()) == rf"\[{tex}\]"


def test_a_phrase_is_quoted_with_its_italics_and_formulas(lecture, deck):
    quoted, written = (
        deck.render(lecture(f"## {text}\n+ {text}")[1])
        for text in ("@[quote-half]", "*the* gets $p_1 = 1/2$")
    )
    assert (quoted["title"], quoted["steps"]) == (written["title"], written["steps"])


def test_the_wrong_choices_are_the_problems_slips():
    version = problems()["two_steps"].draw(3)
    question, key = room_question("two_steps", 3)
    choices = BeautifulSoup(question, "html.parser").select(".choices li")
    wrong = {choice.b.text: choice.span.text for choice in choices if not choice.get("class")}
    [right] = [choice.span.text for choice in choices if choice.get("class")]
    assert right == version.shown(version.answer)
    hints = {version.shown(slip.value): slip.hint for slip in version.slips}
    assert sorted(wrong.values()) == sorted(hints)
    assert all(f"**{letter}**: {hints[value]}" in key for letter, value in wrong.items())


def test_the_weeks_have_every_deck_and_assignment():
    weeks = (SOURCE.parent / "docs/weeks.md").read_text("utf-8").partition("\n## ")[0]
    assert re.findall(r"`(\d\d-[\w-]+)`", weeks) == [file.stem for file in lectures().values()]
    masters = sorted(master.stem for master in MASTERS.glob("*/*.ipynb"))
    assert re.findall(r"`(a\d-[\w-]+)`", weeks) == masters
