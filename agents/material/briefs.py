"""What a generator is told of a topic's claims, techniques and styles."""

from annotation.errors import InputError
from annotation.models import Claim, Style, Technique


def claim_wording(claim: Claim) -> str:
    if not claim.text.strip():
        raise InputError(f"Claim {claim.key} has no wording for a generator to answer.")
    return claim.text


def defined(category: Technique | Style) -> str:
    return f"{category.name}. {category.definition}".strip()
