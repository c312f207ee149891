"""Reading a value that is spelt otherwise than its schema says, where it has only one meaning."""

import re
from typing import Any

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}")
_TRUTHS = {"true": True, "false": False}


def coerced(value: Any, schema: dict[str, Any]) -> Any:
    """Anything else is left as it is, for the check to reject."""
    if isinstance(value, dict):
        parts = schema.get("properties", {})
        return {
            name: coerced(each, parts[name]) if name in parts else each
            for name, each in value.items()
        }
    if isinstance(value, list) and isinstance(schema.get("items"), dict):
        return [coerced(each, schema["items"]) for each in value]
    if not isinstance(value, str):
        return value
    plain = value.strip().casefold()
    if schema.get("type") in ("integer", "number") and _WHOLE_NUMBER.fullmatch(plain):
        return int(plain)
    if schema.get("type") == "boolean":
        return _TRUTHS.get(plain, value)
    choices = schema.get("enum", ())
    alike = [each for each in choices if isinstance(each, str) and each.casefold() == plain]
    return alike[0] if len(alike) == 1 and value not in choices else value
