"""The admin's home page, accounts and API tokens. Django imports it at start-up."""

from cnstudy.admin import accounts

__all__ = ["accounts"]
