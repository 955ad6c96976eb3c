from collections.abc import Sequence

from formalisms.dependency.tree import Tree
from formalisms.formalism import Example
from formalisms.sentence import Sentence
from parsers.core.parser import Parser
from parsers.core.progress import Progress

Examples = Sequence[Example[Tree]]


class LeftBranching(Parser[Tree]):
    """Attaches each word to the one after it."""

    name = "left-branching"
    formalisms = ("dependency",)

    def fit(self, train: Examples, dev: Examples, progress: Progress) -> None:
        """There is nothing to learn."""

    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        lengths = [len(sentence.words) for sentence in sentences]
        return [Tree([*range(2, n + 1), 0], ["dep"] * (n - 1) + ["root"]) for n in lengths]
