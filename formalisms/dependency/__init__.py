"""Dependency syntax: trees, CoNLL-U files and attachment scores."""

from formalisms.dependency.formalism import DEPENDENCY
from formalisms.dependency.tree import Tree

__all__ = ["DEPENDENCY", "Tree"]
