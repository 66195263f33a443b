"""`autograder quiz`: papers, keys and the LMSs' files."""

import io
import re
import runpy
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from autograder.cli import main
from autograder.quiz import problems
from tests.course import lms
from tests.problems.conftest import Instructor

DOUBLING = """
@problem("Twice <it> & so/on", section="scores")
def doubling(rng):
    n = rng.randint(1, {})
    return Version(f"Is $2 < {{n}}$? Give twice {{n}}.", 2 * n, f"It is {{2 * n}}.",
                   [Slip(-n, "Mind the *sign*.", "softmax")], decimals=0)
"""
SOLVERS = runpy.run_path(str(Path(__file__).with_name("from_the_text.py")))


def sheets(page):
    return BeautifulSoup(page, "html.parser").select(".sheet")


def asked(page):
    return [int(n) for n in re.findall(rb"Give twice (\d+)", page)]


def solved(name, html):
    text = BeautifulSoup(html, "html.parser").get_text().partition("Round to")[0]
    return SOLVERS[name](SOLVERS["Text"](text))


def test_the_key_answers_its_paper_and_the_paper_holds_no_answer(instructor):
    instructor.run("quiz exam --problem two_labels --problem effect_of_a_feature --versions 5")
    papers, keys = (sheets(instructor.made(f"exam/{name}.html")) for name in ("papers", "key"))
    assert len(papers) == len(keys) == 5
    for paper, key in zip(papers, keys, strict=True):
        _, number, choice = paper.select("section")
        answer, letter = (each.text for each in key.select(".answers b"))
        assert float(answer) == pytest.approx(solved("two_labels", str(number.p)), abs=5e-4)
        [chosen] = [each for each in choice.select(".option") if letter in each.text]
        assert solved("effect_of_a_feature", str(choice.p)) in chosen.text
        assert "You added the scores" in key.text
        assert answer not in paper.text and "You added" not in paper.text


def test_the_same_command_gives_the_same_papers_and_another_secret_does_not(instructor, tmp_path):
    line = "quiz exam --chapters 2,4-5 --count 4 --versions 3"
    instructor.run(line)
    first = instructor.made("exam/papers.html")
    instructor.run("quiz other --chapters 1-5 --versions 3")
    instructor.run(line)
    assert instructor.made("exam/papers.html") == first
    assert [len(sheet.select("h2")) for sheet in sheets(first)] == [4, 4, 4]
    for seed in (1, 2):
        elsewhere = Instructor(tmp_path / str(seed), seed)
        elsewhere.run(line)
        assert (elsewhere.made("exam/papers.html") == first) == (seed == 1)


def test_no_quiz_repeats_the_book_or_another_quiz(instructor):
    instructor.declares(DOUBLING.format(30))
    doubling = problems(instructor.folder / "problems")["doubling"]
    public = {int(doubling.draw(seed).answer) // 2 for seed in range(12)}
    instructor.run("quiz sheet --problem doubling --versions 10")
    sheet = asked(instructor.made("sheet/papers.html"))
    shutil.rmtree(instructor.folder / "quizzes/sheet")
    instructor.run("quiz exam --problem doubling --versions 60")
    exam = asked(instructor.made("exam/papers.html"))
    assert len(set(sheet)) == 10
    assert sorted([*public, *sheet, *set(exam)]) == list(range(1, 31))

    assert "used up" in instructor.run("quiz third --problem doubling", status=1)
    instructor.run("quiz sheet --problem doubling --versions 10")
    instructor.run("quiz exam --problem doubling --versions 60")
    assert asked(instructor.made("sheet/papers.html")) == sheet
    assert asked(instructor.made("exam/papers.html")) == exam


@pytest.mark.parametrize("system", ["Canvas", "Moodle", "Blackboard", "Brightspace"])
def test_a_student_keeps_their_paper_when_another_joins(instructor, tmp_path, system):
    instructor.declares(DOUBLING.format(999))
    papers = []
    for students in ([2, 3], [1, 2, 3]):
        (tmp_path / "sheet.csv").write_bytes(lms.sheet(system, dict.fromkeys(students)))
        instructor.run("quiz exam --problem doubling --students", tmp_path / "sheet.csv")
        papers.append([sheet.text for sheet in sheets(instructor.made("exam/papers.html"))])
    assert papers[1][1:] == papers[0]
    assert lms.NAMES[2] in papers[0][0]


def test_an_assignment_stands_for_the_sections_that_it_practises(instructor):
    listed = instructor.run("quiz --list --assignment a3-gradient --without expected_count")
    assert "slope_of_a_weight" in listed and "penalised_step" in listed
    assert "expected_count" not in listed and "add_k" not in listed


def test_moodle_marks_the_answer_and_names_each_slip(instructor):
    instructor.declares(DOUBLING.format(999))
    instructor.run("quiz q --chapters 3 --versions 3 --format moodle")
    pools = {}
    for question in ElementTree.fromstring(instructor.made("q/moodle.xml")):
        if question.get("type") == "category":
            pool = pools[question.findtext("category/text")] = []
        else:
            pool.append(question)
            assert [each.get("fraction") for each in question.iter("answer")].count("100") == 1
    assert {len(pool) for pool in pools.values()} == {3}

    own = pools["$course$/top/q/01 Twice <it> & so//on"][0]
    assert r"\(2 &lt; " in own.findtext("questiontext/text")
    assert "Mind the <em>sign</em>.</p><p>See Section 3.3" in own.findtext("answer/feedback/text")
    for question in pools["$course$/top/q/05 Two labels"]:
        right, *slips = question.iter("answer")
        answer = solved("two_labels", question.findtext("questiontext/text"))
        assert abs(float(right.findtext("text")) - answer) < float(right.findtext("tolerance"))
        assert float(slips[0].findtext("text")) == pytest.approx(1 - answer, abs=5e-4)
        assert "NEGATIVE" in slips[0].findtext("feedback/text")


def test_canvas_gets_a_group_for_each_problem_and_no_slip_as_an_answer(instructor):
    line = "quiz q --problem two_labels --problem effect_of_a_feature --format qti"
    instructor.run(line)
    package = instructor.made("q/qti.zip")
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        path = ElementTree.fromstring(archive.read("imsmanifest.xml")).find(".//{*}file")
        root = ElementTree.fromstring(
            re.sub(b' xmlns="[^"]*"', b"", archive.read(path.get("href")))
        )
    numbers, choices = root.findall(".//section/section")
    assert numbers.findtext(".//selection_number") == "1"
    assert len({item.get("ident") for item in root.iter("item")}) == 40
    for item in root.iter("item"):
        shown = {each.get("linkrefid") for each in item.iter("displayfeedback")}
        assert shown == {each.get("ident") for each in item.iter("itemfeedback")}
    for item in numbers.iter("item"):
        answer = solved("two_labels", item.findtext("presentation//mattext"))
        [low], [high] = ([float(e.text) for e in item.iter(tag)] for tag in ("vargte", "varlte"))
        assert low + 0.001 < answer < high - 0.001 and high - low == pytest.approx(0.004)
        assert len(list(item.iter("varequal"))) == 1
        assert "You added the scores" in item.findall("itemfeedback//mattext")[-1].text
    for item in choices.iter("item"):
        [right] = item.findall(".//respcondition[setvar]//varequal")
        option = item.findtext(f".//response_label[@ident='{right.text}']//mattext")
        assert solved("effect_of_a_feature", item.findtext("presentation//mattext")) in option
    instructor.run(line)
    assert instructor.made("q/qti.zip") == package


def test_canvas_holds_the_solutions_back(instructor):
    """Its importer looks for a quiz's settings by this type of resource, and at this path."""
    instructor.run("quiz q --problem two_labels --versions 1 --format qti")
    with zipfile.ZipFile(io.BytesIO(instructor.made("q/qti.zip"))) as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        questions, settings = manifest.findall(".//{*}resource")
        quiz = ElementTree.fromstring(archive.read(questions.get("href"))).find("{*}assessment")
        path = f"{quiz.get('ident')}/assessment_meta.xml"
        assert settings.get("type").endswith("learning-application-resource")
        assert settings.find("{*}file").get("href") == path
        assert ElementTree.fromstring(archive.read(path)).findtext("{*}hide_results") == "always"


def test_the_guides_problem_and_commands_work(instructor):
    guide = (Path(__file__).parents[2] / "docs/quizzes.md").read_text("utf-8")
    instructor.declares(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1])
    sheet = instructor.folder / "canvas.csv"
    sheet.write_bytes(lms.sheet("Canvas", dict.fromkeys([1, 2])))
    for line in re.findall(r"^autograder (quiz (?!.*own-code).*)", guide, re.MULTILINE):
        instructor.run(line.removesuffix("canvas.csv"), *[sheet] * line.endswith("canvas.csv"))
    assert "Counting bigrams" in instructor.run("quiz --list --chapters 2")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("quiz ../q --chapters 3", "letters, digits"),
        ("quiz q", "Choose some problems"),
        ("quiz q --chapters three", "such as 3,5-7"),
        ("quiz q --chapters 5-3", "such as 3,5-7"),
        ("quiz q --chapters 3-40", "no problems for chapter 40"),
        ("quiz q --problem nothing", "--list"),
        ("quiz q --chapters 3 --count 99", "you chose only"),
        ("quiz q --assignment a9", "no assignment"),
        ("quiz q --chapters 3 --each-student", "has no students"),
        ("quiz q --chapters 3 --each-student --versions 2", "only one of"),
        ("quiz q --chapters 3 --own-code", "takes --assignment"),
    ],
)
def test_a_bad_command_is_told_what_to_do(instructor, line, said):
    usage = re.search("letters|Choose|only one|takes", said)
    assert said in instructor.run(line, status=2 if usage else 1)
    assert not (instructor.folder / "quizzes").exists()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("return 3", "must return a Version"),
        ("return Version('t', 1, 's', [Slip(1.004, 'h')])", "Widen its numbers"),
        ("return Version('t', float('nan'), 's')", "Widen its numbers"),
        ("return Version('t', 1, 's', [Slip('one', 'h')])", "all numbers or all text"),
        ("return Version('t', 'yes', 's')", "a choice needs slips"),
        ("return Version('t', 0.5, 's', decimals=0)", "must be whole"),
        ("return Version('t', 1, 's', [Slip(2, 'h', 'nowhere')])", "no section 'nowhere'"),
        ("import random; return Version(f'{random.random()}', 1, 's')", "from `rng`"),
        ("return (", "mine.py does not run: SyntaxError"),
    ],
)
def test_a_faulty_problem_is_named(instructor, body, said):
    instructor.declares(f"@problem('Mine', 'scores')\ndef mine(rng):\n    {body}\n")
    output = instructor.run("quiz q --problem mine", status=1)
    assert said in output and "mine" in output


def test_next_terms_course_has_the_problems_and_remembers_the_numbers(instructor, tmp_path):
    instructor.declares(DOUBLING.format(30))
    instructor.run("quiz exam --problem doubling --versions 60")
    line = ["init", str(tmp_path / "next"), "--from", str(instructor.folder)]
    assert CliRunner().invoke(main, line).exit_code == 0
    instructor.folder = tmp_path / "next"
    assert "used up" in instructor.run("quiz new --problem doubling", status=1)
