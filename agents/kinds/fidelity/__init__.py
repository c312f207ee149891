"""The fidelity test: whether personas know their authors' held-out posts."""
