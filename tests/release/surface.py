"""Describes what the installed code offers: commands, routes and Python names."""

import argparse
import ast
import hashlib
import inspect
from importlib import import_module
from pathlib import Path

from django.core.management import BaseCommand, get_commands, load_command_class
from django.urls import URLResolver, get_resolver

PACKAGES = ("agents", "analysis", "annotation", "cnstudy")
APPS = ("agents", "annotation", "cnstudy")
PLAIN = (type(None), bool, int, float, str)


def own_commands():
    return sorted(name for name, app in get_commands().items() if app in APPS)


def arguments(name):
    """Each flag by its spelling, and each positional argument by its place."""
    parser = load_command_class(get_commands()[name], name).create_parser("cnstudy", name)
    of_django = BaseCommand().create_parser("cnstudy", name)._option_string_actions
    positionals = [action for action in parser._actions if not action.option_strings]
    flags = parser._option_string_actions
    actions = {f"argument {place}": action for place, action in enumerate(positionals, start=1)}
    actions |= {flag: action for flag, action in flags.items() if flag not in of_django}
    return {label: _argument(action) for label, action in actions.items()}


def _argument(action):
    kind = next(each for each in type(action).__mro__ if each.__module__ == argparse.__name__)
    return {
        "dest": action.dest,
        "action": kind.__name__.strip("_").removesuffix("Action"),
        "nargs": action.nargs,
        "type": getattr(action.type, "__name__", "str"),
        "default": action.default,
        "required": action.required,
        "choices": action.choices and dict.fromkeys(map(str, action.choices), True),
    }


def routes(patterns=None, prefix=""):
    """Each URL pattern, with its methods where the API lists them."""
    found = {}
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        if isinstance(each, URLResolver):
            found |= routes(each.url_patterns, route)
        else:
            methods = set(getattr(each.callback, "actions", ())) - {"head"}
            found[route] = dict.fromkeys(sorted(methods), True)
    return found


def migrations():
    files = (file for app in APPS for file in sorted(_folder(app).glob("migrations/0*.py")))
    return {
        "/".join(file.parts[-3:]): hashlib.sha256(file.read_text().encode()).hexdigest()
        for file in files
    }


def _folder(package):
    return Path(import_module(package).__file__).parent


def path_of(module):
    """The import path of the file that a module came from."""
    file = Path(module.__file__).relative_to(_folder("analysis").parent)
    return ".".join(file.with_suffix("").parts).removesuffix(".__init__")


def modules_in(name):
    """A module, or a package and all below it."""
    module = import_module(name)
    if not hasattr(module, "__path__"):
        return [name]
    below = (file.relative_to(_folder(name)) for file in sorted(_folder(name).rglob("*.py")))
    paths = (".".join([name, *file.with_suffix("").parts]) for file in below)
    return [path.removesuffix(".__init__") for path in paths]


def offered_names(module_name):
    """The public names that a module defines or lists, and the members of its classes."""
    module = import_module(module_name)
    names = list(getattr(module, "__all__", ()))
    for node in ast.parse(Path(module.__file__).read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                names += [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
    found = []
    for name in _public(names):
        value = getattr(module, name)
        is_home = inspect.isclass(value) and value.__module__ == module_name
        found += [name, *(_members(value, name) if is_home else ())]
    return {name: describe(module_name, name) for name in found}


def _public(names):
    return [name for name in dict.fromkeys(names) if not name.startswith("_") and name != "logger"]


def _members(cls, path):
    ours = [base for base in cls.__mro__ if base.__module__.startswith(PACKAGES)]
    names = [name for base in ours for name in (*vars(base), *_fields(base))]
    for name in _public([*names, *getattr(cls, "__members__", ())]):
        member = inspect.getattr_static(cls, name, None)
        if name != "Meta":
            yield f"{path}.{name}"
            if inspect.isclass(member) and hasattr(member, "__members__"):
                yield from _members(member, f"{path}.{name}")


def _fields(cls):
    return [name for base in cls.__mro__ for name in inspect.get_annotations(base)]


def describe(module_name, path):
    """A signature, or what sort of thing the name is. Raises where it is gone."""
    owner = import_module(module_name)
    *classes, name = path.split(".")
    for each in classes:
        owner = getattr(owner, each)
    if not classes:
        value = getattr(owner, name)
    elif name in _fields(owner):
        return "attribute"
    else:
        value = inspect.getattr_static(owner, name)
        if inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            return _signature(getattr(owner, name))
        return "attribute"
    if inspect.isfunction(inspect.unwrap(value)) or _has_own_constructor(value):
        return _signature(value)
    return "class" if inspect.isclass(value) else _type_of(value)


def _has_own_constructor(value):
    if not inspect.isclass(value):
        return False
    ours = [base for base in value.__mro__ if base.__module__.startswith(PACKAGES)]
    return any("__init__" in vars(base) or "_fields" in vars(base) for base in ours)


def _type_of(value):
    """Plain data keeps its shape, though its contents may change."""
    if type(value) in (tuple, list, set, frozenset) and all(type(each) is str for each in value):
        return f"{type(value).__name__} of str"
    return type(value).__name__ if type(value) in (*PLAIN, dict) else "value"


def _signature(function):
    """With no annotations, and `...` for a default that is not a plain value."""

    class Other:
        def __repr__(self):
            return "..."

    def bare(parameter):
        is_plain = parameter.default is parameter.empty or type(parameter.default) in PLAIN
        default = parameter.default if is_plain else Other()
        return parameter.replace(annotation=parameter.empty, default=default)

    return str(inspect.Signature(list(map(bare, inspect.signature(function).parameters.values()))))
