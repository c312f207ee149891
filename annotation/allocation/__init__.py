"""Who judges which pair, in what order, and with which text on which side."""

from annotation.allocation.material import APPROVED, approved_pairs, design_pairs, pilot_texts

__all__ = ["APPROVED", "approved_pairs", "design_pairs", "pilot_texts"]
