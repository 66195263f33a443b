"""A grade sheet downloaded from an LMS. Cells can be set, and every other byte stays as it was."""

import codecs
import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.course import CourseError
from autograder.lms import Layout, systems

LARGEST_MB = 50
LOWEST_HEADER = 20  # rows of titles and notes that may stand above it
SEPARATORS = ",\t;|"


@dataclass
class Sheet:
    path: Path
    lms: str
    header: list[str]
    layout: Layout
    rows: list[list[str]]  # stripped cells, the header and all above it included
    raw_rows: list[str]  # the same rows as they stand in the file, with their line ends
    separator: str
    encoding: str
    mark: str  # the byte order mark, if there was one

    @classmethod
    def read(cls, path: Path) -> Self:
        text, encoding = _read_text(path)
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        lines = io.StringIO(text.removeprefix(mark), newline="").readlines()
        for separator in SEPARATORS:
            rows, raw_rows = _split(lines, separator)
            for top, titles in enumerate(rows[:LOWEST_HEADER]):
                header = [unicodedata.normalize("NFKC", title) for title in titles]
                if sum(map(bool, header)) < 2:
                    continue
                body = {
                    number: cells + [""] * (len(header) - len(cells))
                    for number, cells in enumerate(rows)
                    if number > top and any(cells) and cells != titles
                }
                for system in systems():
                    if layout := system.layout(header, body):
                        found = (system.name, header, layout, rows, raw_rows)
                        sheet = cls(path, *found, separator, encoding, mark)
                        sheet._check_rows()
                        return sheet
        names = ", ".join(system.name for system in systems())
        raise CourseError(
            f"{path} is not a grade sheet of a known LMS ({names}). "
            "Download the sheet from your LMS, and give it unchanged. With no LMS, leave it out."
        )

    def _check_rows(self) -> None:
        """A row of the wrong length would put a grade under another assignment."""
        width = max(column for column, title in enumerate(self.header) if title) + 1
        for student in self.layout.students:
            if any(self.rows[student.row][len(self.header) :]) or (
                self.raw_rows[student.row].count('"') % 2 and len(self.rows[student.row]) != width
            ):
                raise CourseError(
                    f"{self.where(student.row)} does not fit the header: look for a stray "
                    f"quotation mark or {self.separator!r}, or download the sheet again."
                )

    def where(self, row: int) -> str:
        return f"{self.path}, row {row + 1}"

    def cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def set(self, row: int, column: int, value: str) -> None:
        raw = self.raw_rows[row]
        line = raw.rstrip("\r\n")
        separator = re.escape(self.separator)
        cell = rf'(?: *"(?:[^"]|"")*")?[^{separator}]*'
        cells = re.findall(rf"({cell}){separator}", line + self.separator)
        cells += [""] * (column + 1 - len(cells))
        quoted = cells[column].startswith('"') or self.separator in value
        cells[column] = f'"{value}"' if quoted else value
        self.raw_rows[row] = self.separator.join(cells) + raw[len(line) :]

    def to_bytes(self) -> bytes:
        return (self.mark + "".join(self.raw_rows)).encode(self.encoding)


def _read_text(path: Path) -> tuple[str, str]:
    if path.stat().st_size > LARGEST_MB * 1e6:
        raise CourseError(f"{path} is over {LARGEST_MB} MB, too large for a grade sheet.")
    data = path.read_bytes()
    # Blackboard's tab-separated ".xls" is UTF-16, and must go back that way.
    encoding = "utf-16-le" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8"
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError:
        raise CourseError(
            f"{path} is not UTF-8 text. Use the sheet as your LMS gave it, "
            'or save it as "CSV UTF-8".'
        ) from None


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[str]]:
    csv.field_size_limit(LARGEST_MB * 10**6)  # Moodle's sheet holds whole typed answers
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, raw_rows, start = [], [], 0
    for cells in reader:
        rows.append([cell.strip() for cell in cells])
        raw_rows.append("".join(lines[start : reader.line_num]))
        start = reader.line_num
    return rows, raw_rows
