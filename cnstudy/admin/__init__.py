"""The admin's home, look and accounts. Django imports this to register their pages."""

from cnstudy.admin import accounts

__all__ = ["accounts"]
