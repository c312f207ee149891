"""What a by-source validation keeps from its launch."""

from agents.kinds.refinement.inputs import SourceStudyInputs


class ValidationInputs(SourceStudyInputs):
    """Its checks and its generator's templates are those of the refinement that it tests."""
