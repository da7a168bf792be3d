"""Expands xacro with ROS's own library, in a private copy that can compute only arithmetic and read only files.

The library hands expressions to Python's `eval`, and reads the environment. Both are replaced here.
"""

import ast
import glob
import math
import operator
import os
import re
import time
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec, module_from_spec
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.dom import minidom

import yaml
from simpleeval import EvalWithCompoundTypes

from ..errors import PartError
from .sources import Sources
from .urdf_shapes import PACKAGE_DEPTH, package_places

MOST_STEPS = 100_000  # expressions and elements: a few macros that call each other could make billions
MOST_SECONDS = 10.0  # of processor time, for work that makes nothing to count, such as a block that is never used
MOST_TEXT = 20_000_000  # characters that all of them give
LARGEST_FILE = 4 * 1024**2
LARGEST_NUMBER = 1e30
SYNTAX = (
    *(ast.Expr, ast.Constant, ast.Name, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call),
    *(ast.keyword, ast.Subscript, ast.Slice, ast.List, ast.Tuple, ast.Dict),
)
MATH = {
    name: getattr(math, name)
    for name in (
        *("pi", "e", "tau", "inf", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
        *("sqrt", "pow", "exp", "log", "log10", "hypot", "fabs", "floor", "ceil", "trunc", "fmod", "copysign"),
        *("radians", "degrees"),
    )
}
PLAIN = {one.__name__: one for one in (abs, min, max, int, float, bool, len, dict, list)}
YAML_UNITS = {
    "radians": 1,
    "degrees": math.pi / 180,
    "meters": 1,
    "millimeters": 1e-3,
    "foot": 0.3048,
    "inches": 0.0254,
}


def uses_xacro(path: Path, data: bytes) -> bool:
    return path.suffix.lower() == ".xacro" or b"<xacro:" in re.sub(rb"(?s)<!--.*?(-->|\Z)", b"", data)


def _refused(what: str) -> PartError:
    return PartError(f"{what} is refused: a xacro file may compute only arithmetic, and read only local files.")


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise _refused("Turning a list into text")
    return str(value)


def _power(base: Any, exponent: Any) -> float:
    """In floating point, since a whole number's power has no bound."""
    value = float(base) ** exponent
    return int(value) if isinstance(base + exponent, int) and value.is_integer() else value


def _of_numbers(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """`*` also repeats text and lists, and `%` formats text, to any length."""

    def checked(*operands: Any) -> Any:
        if not all(isinstance(one, int | float) for one in operands):
            raise _refused("`*` or `%` on anything but numbers")
        return operation(*operands)

    return checked


OWN = {"str": _text, "round": lambda value, digits=None: round(float(value), digits)}
OPERATORS = {ast.Pow: _power, ast.Mult: _of_numbers(operator.mul), ast.Mod: _of_numbers(operator.mod)}


def _size(value: Any, most: int) -> int:
    """About its length as text, counted no further than `most`: a list can hold another many times over."""
    size, waiting = 0, [value]
    while waiting and size <= most:
        one = waiting.pop()
        size += 1 + len(one) if isinstance(one, str | list | tuple | dict) else 1
        waiting += [*one, *one.values()] if isinstance(one, dict) else one if isinstance(one, list | tuple) else []
    return size


class _Expansion:
    def __init__(self, path: Path, sources: Sources) -> None:
        self._folder, self._sources, self._steps, self._characters = path.parent, sources, 0, 0
        self._deadline = time.thread_time() + MOST_SECONDS
        above = self._folder, *list(self._folder.parents)[:PACKAGE_DEPTH]
        package = next((place for place in above if sources.exists(place / "package.xml")), self._folder)
        self._roots = {package, self._folder.parent if self._folder.name in ("urdf", "xacro") else self._folder}
        spec = find_spec("xacro")
        assert spec and spec.loader
        library: Any = module_from_spec(spec)  # its state is global, and jobs run side by side
        spec.loader.exec_module(library)
        self.library, yaml_tools = library, {"load_yaml": self._yaml, "arg": self._argument}
        self._functions = {name: one for name, one in (MATH | PLAIN | OWN | yaml_tools).items() if callable(one)}
        self._modules = {"math": MATH, "python": PLAIN | OWN, "xacro": yaml_tools}
        self._evaluator = EvalWithCompoundTypes(functions=self._functions)
        self._evaluator.operators |= OPERATORS
        for shift in (ast.LShift, ast.RShift):
            del self._evaluator.operators[shift]
        self._evaluator.nodes = {kind: self._evaluator.nodes[kind] for kind in SYNTAX} | {ast.Attribute: self._member}
        self._tree = cache(self._checked_tree)
        self._evaluate_text, self._evaluate_all = library.eval_text, library.eval_all
        library._global_symbols = {name: one for name, one in MATH.items() if not callable(one)} | self._modules
        library.safe_eval, library.eval_extension = self._expression, self._substitution
        library.parse, library.get_include_files = self._document, self._included
        library.eval_text, library.eval_all = self._counted_text, self._counted_element
        library.warning = library.print_location = lambda *words, **options: None

    def _spend(self, steps: int, characters: int = 0) -> None:
        self._steps, self._characters = self._steps + steps, self._characters + characters
        if self._steps > MOST_STEPS or self._characters > MOST_TEXT or time.thread_time() > self._deadline:
            raise PartError(
                f"It expands to over {MOST_STEPS:,} elements and expressions, to too much text, or too slowly."
            )

    def _counted_text(self, text: str, symbols: Any) -> Any:
        value = self._evaluate_text(text, symbols)
        self._spend(0, len(value) if isinstance(value, str) else 0)
        return value

    def _counted_element(self, node: Any, macros: Any, symbols: Any) -> None:
        self._spend(1)
        self._evaluate_all(node, macros, symbols)

    def _checked_tree(self, expression: str) -> ast.AST:
        tree = ast.parse(expression.strip(), mode="eval").body
        for node in ast.walk(tree):
            if isinstance(node, ast.expr) and not isinstance(node, (*SYNTAX, ast.Attribute)):
                raise _refused(f"`{ast.unparse(node)}`")
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in self._functions:
                raise _refused(f"`{node.func.id}`")
        return tree

    def _member(self, node: ast.Attribute) -> Any:
        """A dot reaches into a namespace or a YAML mapping, and never into a Python object."""
        owner = self._evaluator._eval(node.value)
        if not isinstance(owner, dict) or node.attr not in owner:
            raise _refused(f"`{ast.unparse(node)}`")
        return owner[node.attr]

    def _expression(self, expression: str, symbols: Any) -> Any:
        outer, self._evaluator.names = self._evaluator.names, symbols  # a property is evaluated when it is first used
        try:
            value = self._evaluator.eval(expression, self._tree(expression))
        finally:
            self._evaluator.names = outer
        if isinstance(value, int) and abs(value) > LARGEST_NUMBER:
            raise PartError(f"`{expression}` is over {LARGEST_NUMBER:g}.")
        self._spend(1, _size(value, MOST_TEXT))
        return value

    def _argument(self, name: str) -> str:
        arguments = self.library.substitution_args_context["arg"]
        if name not in arguments:
            raise PartError(f"The argument `{name}` has no default.")
        return str(arguments[name])

    def _substitution(self, text: str) -> str:
        match text[2:-1].split():
            case ["arg", name]:
                self._spend(1, len(value := self._argument(name)))
                return value
            case ["dirname"]:
                return str(Path(self.library.filestack[-1]).parent)
            case ["find", package] if re.fullmatch(r"[\w-]+", package):
                places = package_places(package, self._folder)
                is_package = (one for one in places if one in self._roots or self._sources.exists(one / "package.xml"))
                if not (found := next(is_package, None)):
                    raise PartError(f"The package {package} is neither above the file nor beside a folder above it.")
                self._roots.add(found)
                return str(found)
        raise _refused(f"`{text}`")

    def _local(self, name: str) -> Path:
        """Windows would open a share on another machine as if it were a file."""
        if "://" in name or PureWindowsPath(name).drive.startswith("\\\\"):
            raise _refused(f"`{name}`")
        return Path(self.library.abs_filename_spec(name))

    def _bytes(self, path: Path) -> bytes:
        """Only from the file's own packages, so that it cannot carry some other file into the results."""
        plain = Path(os.path.normpath(path))
        inside = [plain.relative_to(root).parent.parts for root in self._roots if plain.is_relative_to(root)]
        if all(any(folder.startswith(".") for folder in folders) for folders in inside):
            raise _refused(f"{plain}, which is outside the file's package,")
        if self._sources.require(path).stat().st_size > LARGEST_FILE:
            raise PartError(f"{path.name} is over the limit of {LARGEST_FILE // 1024**2} MB for xacro.")
        self._spend(1, path.stat().st_size)
        return path.read_bytes().lstrip()

    def _included(self, name: str, symbols: Any) -> Iterator[str]:
        path = self._local(name := self.library.eval_text(name, symbols))
        is_pattern = glob.has_magic(Path(name).name)
        return map(str, sorted(path.parent.glob(path.name)) if is_pattern else [path])

    def _document(self, _: None, name: str) -> minidom.Document:
        if not self._sources.exists(Path(name)):  # in the terms by which an optional include is passed over
            self.library.filestack.pop()
            raise self.library.XacroException(exc=FileNotFoundError(f"{name} does not exist"))
        return minidom.parseString(self._bytes(Path(name)))

    def _yaml(self, name: str) -> Any:
        class Loader(yaml.SafeLoader):
            pass

        def with_unit(loader: Loader, node: Any) -> float:
            value = self._expression(loader.construct_scalar(node), self.library._global_symbols)
            return float(value) * YAML_UNITS[node.tag[1:]]

        for unit in YAML_UNITS:
            Loader.add_constructor(f"!{unit}", with_unit)
        values = yaml.load(self._bytes(self._local(name)), Loader)
        self._spend(1, _size(values, MOST_TEXT))
        return values


def expanded(path: Path, sources: Sources) -> bytes:
    """The URDF that a xacro file stands for, with every argument at its default."""
    path = Path(os.path.normpath(path.absolute()))
    try:
        return _Expansion(path, sources).library.process_file(str(path)).documentElement.toxml("utf-8")
    except Exception as error:  # an expression or a macro can fail in any way
        raise PartError(f"The xacro file {path.name} cannot be expanded. {' '.join(str(error).split())}") from error
