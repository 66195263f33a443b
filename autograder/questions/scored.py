"""A scored model's text and ladder: validation text for the bundle, held-out text for grading."""

from dataclasses import replace

import numpy as np

from autograder.questions.declare import ScoredExercise, link
from autograder.questions.recording import VISIBLE, mistakes_of
from autograder.questions.settings import Settings
from coursekit.calling import Student
from coursekit.checks import capstone
from coursekit.checks.capstone import Passage
from coursekit.checks.question import Outcome
from coursekit.checks.scored import ScoredModel


class HeldOutModel(ScoredModel):
    def judge(self, student: Student) -> Outcome:
        outcome, reply = self.score(student)
        if outcome.perplexity is None:
            return replace(outcome, note=reply.message[:500])
        summary = (
            f"Perplexity {outcome.perplexity:.1f} on the held-out text, "
            f"where {self.ladder[-1][1]:.1f} earns all the points."
        )
        return replace(outcome, summary=summary)


def validation_model(exercise: ScoredExercise, settings: Settings) -> ScoredModel:
    return _on(capstone.validation_passages(), exercise, settings)


def held_out_model(exercise: ScoredExercise, seed: int | None, settings: Settings) -> HeldOutModel:
    text = settings.capstone_sentences or exercise.held_out()
    sentences = capstone.corpus().vocabulary.encode_sentences(text)
    passages = capstone.draw_passages(sentences, np.random.default_rng(seed))
    return HeldOutModel(**vars(_on(passages, exercise, settings)))


def _on(passages: list[Passage], exercise: ScoredExercise, settings: Settings) -> ScoredModel:
    section = link(exercise.section, settings.book_url)
    mistakes = mistakes_of(exercise, VISIBLE, settings.book_url)
    ladder = exercise.ladder(passages)
    return ScoredModel(
        exercise.name, section, settings.capstone_seconds, mistakes, passages, ladder
    )
