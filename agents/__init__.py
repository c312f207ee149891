"""Model profiles, personas, and runs in which LLM agents refine counter-narratives."""

import analysis.old_paths  # noqa: F401
