"""Sentences paired with lambda terms. A parse is a CCG derivation, and only its term is scored."""

from formalisms.logical_forms.formalism import LAMBDA

__all__ = ["LAMBDA"]
