from formalisms.added_metric import Metric
from formalisms.dependency.tree import Tree
from formalisms.formalism import Example


class Root(Metric[Tree]):
    """How often the right word is the root."""

    name = "root"
    formalisms = ("dependency",)

    def count(self, gold: Example[Tree], system: Example[Tree]) -> tuple[int, int, int]:
        wanted, found = _roots(gold), _roots(system)
        return len(wanted & found), len(found), len(wanted)


def _roots(example: Example[Tree]) -> set[int]:
    heads = example.structure.heads if example.structure else ()
    return {word for word, head in enumerate(heads) if head == 0}
