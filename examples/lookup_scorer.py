"""A new scorer in plain NumPy: the word and the tag in each place vote on the actions.

Try it: workbench bench --plugin examples/lookup_scorer.py -p shift-reduce:scorer=lookup
"""

from collections.abc import Sequence
from typing import Any, Self
from zlib import crc32

import numpy as np

from formalisms.sentence import Sentence
from parsers.core.arrays import Indices, Mask, Scores, Weights
from parsers.core.batch import Batch, Budget
from parsers.core.parser import Stored
from parsers.core.score import Backward
from parsers.core.state import View
from parsers.linear.scorer import Groups, Subject
from parsers.scorers import NamedScorer

ROWS = 1021  # for each place; words and tags are hashed into them


class Lookup(NamedScorer):
    """One row of weights for each word or tag in each place."""

    name = "lookup"
    budget = Budget(sentences=256, words=8192)
    learns_stepwise = True

    def __init__(self, weights: Weights, learning_rate: float = 0.0) -> None:
        self.weights, self.learning_rate = weights, learning_rate  # places x ROWS x actions
        self._gradients: list[tuple[Any, Weights]] = []

    @classmethod
    def untrained(
        cls, system: Subject, templates: Groups, sentences: Sequence[Sentence], settings: Any
    ) -> Self:
        shape = len(system.places), ROWS, len(system.actions)
        return cls(np.zeros(shape, np.float32), settings.learning_rate)

    @classmethod
    def restored(cls, system: Subject, stored: Stored) -> Self:
        return cls(stored["weights"])

    def read(self, batch: Batch) -> Indices:
        """(word, tag) x sentences x positions. Position 0 stands for an empty place."""
        rows = np.zeros((2, len(batch.sentences), batch.lengths.max() + 1), np.int32)
        for number, sentence in enumerate(batch.sentences):
            tags = sentence.tags.upos if sentence.tags else ()
            for kind, texts in enumerate((sentence.words, tags)):
                hashed = [crc32(text.encode()) % ROWS for text in texts]
                rows[kind, number, 1 : len(hashed) + 1] = hashed
        return rows

    def __call__(self, words: Indices, view: View, legal: Mask) -> tuple[Scores, Backward]:
        places = np.arange(len(view.words))[:, None]
        used = places, words[:, view.sentences, view.words]
        scores = np.where(legal, self.weights[used].sum(axis=(0, 1)), -np.inf)
        return scores, lambda gradient: self._gradients.append((used, gradient.copy()))

    def update(self) -> None:
        for used, gradient in self._gradients:
            np.subtract.at(self.weights, used, self.learning_rate * gradient)
        self._gradients.clear()

    def snapshot(self) -> Self:
        return type(self)(self.weights.copy())

    def store(self) -> Stored:
        return {"weights": self.weights}
