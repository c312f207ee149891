"""A by-gap validation study, from the texts that a refinement has already written."""
