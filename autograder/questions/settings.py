"""The settings that judging needs."""

from dataclasses import dataclass
from typing import Self

from autograder.course import Course, CourseError, Limits
from coursekit.vocabulary import tokenize

MIN_CAPSTONE_TOKENS = 500


@dataclass(frozen=True)
class Settings:
    """The part of a course's settings that judging needs, free of any path."""

    cpu_seconds: float = Limits.cpu_seconds
    capstone_seconds: float = Course.capstone_seconds
    capstone_sentences: tuple[tuple[str, ...], ...] | None = None
    book_url: str = Course.book_url
    memory_mb: float = Limits.memory_mb

    @classmethod
    def of(cls, course: Course) -> Self:
        sentences = None
        if path := course.capstone_text:
            try:
                lines = path.read_text("utf-8-sig").splitlines()
            except UnicodeDecodeError:
                raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
            except OSError as error:
                raise CourseError(f"Cannot read capstone_text {path}: {error.strerror}.") from None
            sentences = tuple(tuple(tokens) for tokens in map(tokenize, lines) if tokens)
            if sum(map(len, sentences)) < MIN_CAPSTONE_TOKENS:
                raise CourseError(
                    f"{path} is too short to score the capstone fairly. Give it at least "
                    f"{MIN_CAPSTONE_TOKENS} words, with one sentence a line."
                )
        limits, budget = course.limits, course.capstone_seconds
        return cls(limits.cpu_seconds, budget, sentences, course.book_url, limits.memory_mb)
