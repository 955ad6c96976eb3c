"""Combinatory categorial grammar: categories, lambda terms, derivations and their files."""

from formalisms.ccg.derivation import Derivation, Node
from formalisms.ccg.formalism import CCG

__all__ = ["CCG", "Derivation", "Node"]
