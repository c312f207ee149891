"""YAML or JSON read as plain strings, lists and mappings, with the line of every value."""

import json
import re
from difflib import get_close_matches
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from annotation.errors import InputError
from annotation.tables.formats.decoding import decode

Place = tuple[str | int, ...]
Schema = TypeVar("Schema", bound=BaseModel)

NULLS = {"", "~", "null", "Null", "NULL"}
HASHTAG = re.compile(r"[ \t]+(#\w+)")
ENTRY_NAMES = {"replies": "reply", "kpis": "KPI"}
CAUSES = {
    "missing": "is missing",
    "string_too_short": "is empty",
    "too_short": "is empty",
    "string_type": "must be text; put it in quotes if it holds a colon or starts with a bracket",
    "list_type": "must be a list, with a dash before each entry",
    "model_type": "must be a set of `name: value` lines",
    "int_parsing": "must be a whole number",
    "bool_parsing": "must be true or false",
}
MOST_ERRORS_SHOWN = 10
# docs/files.md states it.
MAX_BYTES = 20_000_000


class Document:
    def __init__(self, content: bytes, filename: str) -> None:
        if len(content) > MAX_BYTES:
            raise InputError(
                f"{filename}: a topic file holds up to {MAX_BYTES // 10**6} MB. Leave its replies "
                "out, and import them as a table of texts."
            )
        self.filename = filename
        self._lines: dict[Place, int] = {}
        self._seen: set[yaml.Node] = set()
        try:
            text, _, self.warnings = decode(content)
        except InputError as error:
            raise InputError(f"{filename}: this is not a text file. Save it as UTF-8.") from error
        self._source = _untab_json(text)
        try:
            root = self._compose()
            self.data = None if root is None else self._plain(root, ())
        except RecursionError:
            raise InputError(f"{filename}: the entries are nested too deeply.") from None
        if self.data is None:
            raise InputError(f"{filename}: the file is empty.")

    def validate(self, schema: type[Schema]) -> Schema:
        try:
            return schema.model_validate(self.data)
        except ValidationError as error:
            problems = [self._explain(details, schema) for details in error.errors()]
        if (hidden := len(problems) - MOST_ERRORS_SHOWN) > 0:
            problems[MOST_ERRORS_SHOWN:] = [f"... and {hidden} more."]
        raise InputError("\n".join(problems))

    def error(self, place: Place, cause: str) -> InputError:
        return InputError(self.describe(place, cause))

    def describe(self, place: Place, cause: str) -> str:
        """Such as "myths.yaml, line 12 (claim 3, reply 25): cause."."""
        known = place
        while known not in self._lines:
            known = known[:-1]
        entries = self._entries_along(place)
        within = f" ({', '.join(entries)})" if entries else ""
        return f"{self.filename}, line {self._lines[known]}{within}: {cause}."

    def _error_on_line(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.filename}, line {line}: {cause}.")

    def _compose(self) -> yaml.Node | None:
        # Nodes, not loaded values: YAML would turn `no` into False and `007` into 7.
        try:
            return yaml.compose(self._source, Loader=yaml.BaseLoader)
        except yaml.reader.ReaderError as error:
            line = self._source.count("\n", 0, error.position) + 1
            cause = f"the control character U+{error.character:04X} is not allowed"
            raise self._error_on_line(line, cause) from None
        except yaml.MarkedYAMLError as error:
            cause = f"not valid YAML: {error.problem}"
            if error.context and error.context_mark:
                cause += f" ({error.context} from line {error.context_mark.line + 1})"
            if "mapping values" in cause:
                cause += "; check the indentation, and put text with a colon in quotes"
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise self._error_on_line(line, cause) from None

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        line = self._lines.setdefault(place, node.start_mark.line + 1)
        if node in self._seen:
            raise self._error_on_line(line, "aliases (*name) are not supported; write it out")
        self._seen.add(node)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        return self._scalar(node)

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        values = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise self._error_on_line(line, "a plain name must stand before the colon")
            field = (*place, key.value)
            if field in self._lines:
                cause = f"`{key.value}` was already given on line {self._lines[field]}"
                raise self._error_on_line(line, cause)
            self._lines[field] = line
            values[key.value] = self._plain(value, field)
        # A key with no value counts as left out.
        return {name: value for name, value in values.items() if value is not None}

    def _scalar(self, node: yaml.ScalarNode) -> str | None:
        line = node.end_mark.line + 1
        if node.style is None:
            # Replies often end in hashtags, which YAML would silently drop as a comment.
            if hashtag := HASHTAG.match(self._source, node.end_mark.index):
                cause = (
                    f"{hashtag[1]} would be dropped as a comment; put the text in quotes, "
                    "or a space after the # of a real comment"
                )
                raise self._error_on_line(line, cause)
            if node.value in NULLS:
                return None
        if "\0" in node.value:
            raise self._error_on_line(line, "the control character U+0000 is not allowed")
        try:
            # JSON escapes an emoji as two surrogates, which PyYAML leaves unjoined.
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise self._error_on_line(line, "a \\u escape is only half a character") from None

    def _entries_along(self, place: Place) -> list[str]:
        entries = []
        value, list_name = self.data, ""
        for step in place:
            if isinstance(step, str):
                value, list_name = value.get(step) if isinstance(value, dict) else None, step
            elif isinstance(value, list):
                value = value[step]
                noun = ENTRY_NAMES.get(list_name, list_name.removesuffix("s").replace("_", " "))
                name = value.get("id", value.get("slug")) if isinstance(value, dict) else None
                entries.append(f"{noun} {name if isinstance(name, str) else f'no. {step + 1}'}")
        return entries

    def _explain(self, details: ErrorDetails, schema: type[BaseModel]) -> str:
        place, kind = details["loc"], details["type"]
        if not place:
            return self.describe(place, f"the file {CAUSES['model_type']}")
        subject = f"`{place[-1]}`" if isinstance(place[-1], str) else "the entry"
        if kind == "extra_forbidden":
            allowed = _field_names(schema, place[:-1])
            close = get_close_matches(str(place[-1]).lower(), allowed, n=1)
            hint = f"the nearest is `{close[0]}`" if close else f"use {', '.join(allowed)}"
            return self.describe(place, f"{subject} is not a known key; {hint}")
        message = re.sub(r"^(Input|String|Value error,) ", "", details["msg"])
        return self.describe(place, f"{subject} {CAUSES.get(kind, message)}")


def _field_names(schema: type[BaseModel], place: Place) -> list[str]:
    """The keys allowed in the list entry at `place`."""
    entry: Any = schema
    for step in place:
        if isinstance(step, str):
            (entry,) = entry.model_fields[step].annotation.__args__
    return list(entry.model_fields)


def _untab_json(source: str) -> str:
    """YAML forbids the tabs that may indent JSON. In valid JSON a tab is never inside a string."""
    try:
        json.loads(source)
    except (ValueError, RecursionError):
        return source
    return source.replace("\t", " ")
