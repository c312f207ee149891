"""Import a table of ready-made pairs."""

from annotation.imports.pairs.importing import LAYOUT, PairImport, import_pairs, plan_pairs

__all__ = ["LAYOUT", "PairImport", "import_pairs", "plan_pairs"]
