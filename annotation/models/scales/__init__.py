"""Studies whose answers lie on scales: experiments and rating studies."""

from annotation.models.scales.answers import Allotment, Item, Rating, Response
from annotation.models.scales.design import Arm, EarlierResult, Scale, Stimulus

__all__ = ["Allotment", "Arm", "EarlierResult", "Item", "Rating", "Response", "Scale", "Stimulus"]
