"""Abstract Meaning Representation (Banarescu et al. 2013): graphs, PENMAN files and Smatch."""

from formalisms.amr.formalism import AMR
from formalisms.amr.graph import Edge, Graph, Node

__all__ = ["AMR", "Edge", "Graph", "Node"]
