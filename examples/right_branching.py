"""A whole parser in one file: every word depends on the word before it.

Try it: workbench bench --plugin examples/right_branching.py -p right-branching -p mst
"""

from collections import Counter
from collections.abc import Sequence

from formalisms.dependency.tree import Tree
from formalisms.formalism import Example
from formalisms.sentence import Sentence
from parsers.core.parser import Parser
from parsers.core.progress import Progress

Examples = Sequence[Example[Tree]]


class RightBranching(Parser[Tree]):
    """Attaches each word to the one before it."""

    name = "right-branching"
    formalisms = ("dependency",)

    def fit(self, train: Examples, dev: Examples, progress: Progress) -> None:
        seen: Counter[str] = Counter()
        for example in progress.track(train, "counting relations"):
            if tree := example.structure:
                seen.update(relation for relation in tree.relations if relation != "root")
        # The attributes that `fit` sets are saved with the model.
        self.relation = max(seen, key=seen.__getitem__, default="dep")

    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        lengths = [len(sentence.words) for sentence in sentences]
        return [Tree(list(range(n)), ["root"] + [self.relation] * (n - 1)) for n in lengths]
