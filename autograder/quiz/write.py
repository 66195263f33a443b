"""A quiz as files: pages to print, a QTI package for Canvas, or Moodle's XML.

The two LMS formats are templates. text2qti refuses an answer of zero, and sets no displayed
formula.
"""

import hashlib
import io
import zipfile
from functools import cache
from typing import Any

import jinja2

from autograder import content
from autograder.markup import code, phrase, prose
from autograder.quiz.draw import Quiz
from autograder.quiz.markup import with_tex

Files = dict[str, bytes]


def on_paper(quiz: Quiz) -> Files:
    return {name: render(name, quiz=quiz) for name in ("papers.html", "key.html")}


def for_moodle(quiz: Quiz) -> Files:
    return {"moodle.xml": render("moodle.xml", quiz=quiz)}


def for_canvas(quiz: Quiz) -> Files:
    # Canvas takes an import with an identifier that it knows for an update of that quiz.
    ident = f"quiz_{hashlib.sha256(quiz.name.encode()).hexdigest()[:16]}"
    parts = {
        "imsmanifest.xml": "qti_manifest.xml",
        f"{ident}/{ident}.xml": "qti.xml",
        f"{ident}/assessment_meta.xml": "qti_settings.xml",
    }
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for path, template in parts.items():
            text = render(template, quiz=quiz, ident=ident)
            archive.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED)  # with no date
    return {"qti.zip": package.getvalue()}


FORMATS = {"paper": on_paper, "qti": for_canvas, "moodle": for_moodle}


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(**values).encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("autograder.quiz"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (code, phrase, prose, with_tex, content.section)
    environment.filters.update({function.__name__: function for function in filters})
    environment.globals["zip"] = zip
    return environment
