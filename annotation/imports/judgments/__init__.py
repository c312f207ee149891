"""Import a table of judgments as a closed study."""

from annotation.imports.judgments.importing import JudgmentImport, import_judgments, plan_judgments
from annotation.imports.judgments.layout import LAYOUT

__all__ = ["LAYOUT", "JudgmentImport", "import_judgments", "plan_judgments"]
