"""The docs' links lead somewhere, and the `maxent` commands that they show work."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ref_impl.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_section_finds_its_heading(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8")):
        text = (page.parent / (file or page.name)).read_text("utf-8").lower()
        headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", ["README.md", "docs/classifying.md", "docs/modelling.md"])
def test_the_commands_of_a_page_run_in_order(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```bash\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)
    lines = "".join(blocks).splitlines()
    assert lines
    for line in lines:
        program, *arguments = shlex.split(line, comments=True)
        if program == "maxent":
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert (result.exit_code, bool(result.stdout)) == (0, True), (line, result.stderr)
        else:
            subprocess.run(line, shell=True, check=True)


def test_the_sample_checks_are_what_a_student_sees():
    script = """
import numpy as np
from coursekit.checks import check
def log_softmax(scores):
    return scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True))
check("log_softmax")
def log_softmax(scores):
    scores = scores - scores.max(axis=0, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=0, keepdims=True))
check("log_softmax")
"""
    command, folder = [sys.executable, "-X", "utf8", "-c", script], ROOT / "assignments/a1-features"
    shown = subprocess.check_output(command, cwd=folder, encoding="utf-8")
    without_links = " ".join(re.sub(r": http\S+", "", shown).split())
    for page in ("README.md", "book/students.md"):
        [sample] = re.findall(r"```text\n(✗.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
        assert " ".join(sample.split()) in without_links
