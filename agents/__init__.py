"""Model profiles, personas, and runs in which LLM agents refine counter-narratives."""
