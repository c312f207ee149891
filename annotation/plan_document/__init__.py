"""A study's plan as one printable page, for an ethics board or a preregistration."""

from annotation.plan_document.page import plan_page

__all__ = ["plan_page"]
