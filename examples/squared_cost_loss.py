"""A new loss: the hinge, with each part's cost squared, so that bad mistakes need wide margins.

Try it: workbench bench --plugin examples/squared_cost_loss.py -p shift-reduce:loss=squared-cost
"""

from parsers.core.arrays import Costs, Scores
from parsers.core.loss import Loss, Sides, gold, maximum
from parsers.core.space import SearchSpace


class SquaredCost(Loss):
    """The hinge, with each part's cost squared."""

    name = "squared-cost"
    cost_augmented = True
    fear, hope = "max (score + squares of {scale} * cost)", "max score of gold"

    def __call__(self, space: SearchSpace, scores: Scores, costs: Costs, alpha: float) -> Sides:
        toward = maximum(space, gold(scores, costs))
        away = maximum(space, scores + costs * costs)
        return toward, away
