"""The built files: their links, their downloads, and what they must not hold."""

import ast
import re
import sys
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from myst_nb.core.read import read_myst_markdown_notebook

from book.build import SOURCE
from book.extensions.chapter import fresh_kernel
from maxent_course import MASTERS

CHAPTERS = sorted(SOURCE.glob("chapters/*.md"))
INSTALLED = {"coursekit", "ref_impl", "matplotlib", "numpy", "scipy", "torch", "IPython"}
FOLLOWS = {
    "a1-features": "03",
    "a2-objective": "05",
    "a3-gradient": "08",
    "a4-language-models": "10",
    "a5-neural-lm": "11",
    "a6-capstone": "12",
    "a7-attention": "13",
}


@pytest.fixture(scope="module")
def pages(site):
    files = [*site.glob("*.html"), *site.glob("chapters/*.html")]
    return {file: BeautifulSoup(file.read_text("utf-8"), "html.parser") for file in files}


def code_of(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def download(site, chapter):
    return nbformat.read(site / "chapters" / f"{chapter.stem}.ipynb", as_version=4)


def functions_in(code):
    return [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef)]


def master_solutions():
    for path in MASTERS.glob("*/*.ipynb"):
        yield from (
            code for code in code_of(nbformat.read(path, as_version=4)) if "BEGIN SOLUTION" in code
        )


def test_links_are_relative_and_lead_somewhere(site, pages):
    anchors = {file: {tag["id"] for tag in page.select("[id]")} for file, page in pages.items()}
    broken = []
    for file, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href", tag.get("src")))
            if link.scheme and tag.name == "a":
                continue
            target = (file.parent / unquote(link.path)).resolve() if link.path else file
            exists = target.is_relative_to(site.resolve()) and target.is_file()
            if not exists or (link.fragment and unquote(link.fragment) not in anchors[target]):
                broken.append(f"{file.name}: {link.geturl()}")
    assert not broken


def test_there_are_ten_interactive_figures_each_with_things_to_try(pages):
    figures = [page.select("[data-figure]") for page in pages.values()]
    assert sum(map(len, figures)) >= 10
    for page, found in zip(pages.values(), figures, strict=True):
        assert len(page.select(".try-it")) >= len(found)


def test_every_figures_things_to_try_have_a_browser_test(pages):
    tests = "".join(file.read_text("utf-8") for file in Path(__file__).parent.glob("test_*.py"))
    names = {tag["data-figure"] for page in pages.values() for tag in page.select("[data-figure]")}
    wanted = {name.replace("fig-", "def test_try_").replace("-", "_") for name in names}
    assert not [test for test in wanted if test not in tests]


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.stem)
def test_chapter_has_exercises_with_folded_solutions(site, pages, chapter):
    exercises = pages[site / "chapters" / f"{chapter.stem}.html"].select("div.exercise")
    assert len(exercises) >= 4
    assert all(exercise.select("details.sd-dropdown:not([open])") for exercise in exercises)


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.stem)
def test_download_has_the_code_that_ran_and_needs_only_the_package(site, pages, chapter):
    notebook = download(site, chapter)
    nbformat.validate(notebook)
    offered = code_of(notebook)
    ran = code_of(read_myst_markdown_notebook(chapter.read_text("utf-8")))
    assert len(offered) >= len(pages[site / "chapters" / f"{chapter.stem}.html"].select(".cell"))
    assert all(ours.endswith(theirs) for ours, theirs in zip(offered, ran, strict=False))
    imported = re.findall(r"^\s*(?:from|import) (\w+)", "\n".join(offered), re.MULTILINE)
    assert set(imported) <= INSTALLED | sys.stdlib_module_names
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.search(r"@\{|\{numref\}|\{cite|:::|⟦|\]\((?!http)", prose)


def test_a_download_runs_in_an_empty_folder(site):
    notebook = download(site, CHAPTERS[0])
    with fresh_kernel(notebook) as client:
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
    assert "fair 3.5, loaded 2.5" in str([cell.get("outputs") for cell in notebook.cells])


@pytest.mark.parametrize("assignment", FOLLOWS)
def test_each_bundle_is_offered_by_its_chapter(site, pages, assignment):
    [chapter] = site.glob(f"chapters/{FOLLOWS[assignment]}-*.html")
    assert pages[chapter].select(f".assignment a[href='../bundles/{assignment}.zip']")
    with zipfile.ZipFile(site / "bundles" / f"{assignment}.zip") as bundle:
        assert any(name.endswith(f"{assignment}.ipynb") for name in bundle.namelist())
        assert not any(re.search("ref_impl|autograder", name) for name in bundle.namelist())
        assert not any(b"BEGIN SOLUTION" in bundle.read(name) for name in bundle.namelist())


def test_no_chapter_defines_a_function_that_an_assignment_asks_for():
    asked = {function.name for code in master_solutions() for function in functions_in(code)}
    assert "log_softmax" in asked
    for chapter in CHAPTERS:
        code = "\n".join(code_of(read_myst_markdown_notebook(chapter.read_text("utf-8"))))
        assert not asked & {function.name for function in functions_in(code)}, chapter.name


def test_the_site_holds_no_solution_and_no_source_of_the_models(site, pages):
    def squeezed(text):
        return re.sub(r"\s", "", text)

    shown = squeezed(" ".join(page.get_text() for page in pages.values()))
    shown += squeezed("".join(code for c in CHAPTERS for code in code_of(download(site, c))))
    models = [file.read_text("utf-8") for file in SOURCE.parent.glob("ref_impl/**/*.py")]
    bodies = {
        function.name: squeezed(
            "".join(
                ast.get_source_segment(code, statement)
                for statement in function.body[bool(ast.get_docstring(function)) :]
            )
        )
        for code in [*models, *master_solutions()]
        for function in functions_in(code)
    }
    assert len(bodies) > 100
    assert not [name for name, body in bodies.items() if len(body) > 40 and body in shown]
    assert not [*site.rglob("*.py"), *site.glob("_modules"), *site.glob("_sources/**/*.*")]


def test_the_reference_lists_every_public_name(site, pages):
    from ref_impl import lm, maxent, neural, transformer

    listed = {tag["id"] for tag in pages[site / "api.html"].select("dt[id]")}
    public = {
        f"{package.__name__}.{name}"
        for package in (lm, maxent, neural, transformer)
        for name in package.__all__
        if callable(getattr(package, name))
    }
    assert public <= listed
