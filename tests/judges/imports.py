"""Fails if source files of a crate import each other in a circle.

A file imports another if it names one of its items, in a `use` or in a path. Re-exports are followed to the file that
defines the item. Declaring a module, or re-exporting from it, is no import. Tests are left out.

    imports.py crates/quire-chunk crates/quire-engine ...
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ItemPath = tuple[str, ...]

COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*mod \w+ \{.*", re.DOTALL)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
QUALIFIED_PATH = re.compile(r"(?<![\w:])[a-z_0-9]+(?:::\w+)+")


@dataclass
class Module:
    file: Path
    # Each name that a `use` brings into the module, with its path as written.
    names: dict[str, ItemPath] = field(default_factory=dict)
    imports: list[ItemPath] = field(default_factory=list)


def leaves(tree: str) -> Iterator[tuple[str, ItemPath]]:
    """Each name of a `use` tree, with its path."""
    prefixes: list[ItemPath] = [()]
    for text, separator in re.findall(r"([^{},]*)([{},]|$)", tree):
        written, _, alias = text.strip().partition(" as ")
        segments = tuple(segment for segment in written.split("::") if segment)
        path = prefixes[-1] + segments
        if separator == "{":
            prefixes.append(path)
        elif segments:
            path = path[:-1] if path[-1] in ("self", "*") else path
            yield alias or path[-1], path
        if separator == "}":
            prefixes.pop()


def parse(file: Path) -> Module:
    code = INLINE_TESTS.sub("", COMMENT_OR_LITERAL.sub("", file.read_text()))
    body = USE.sub("", code)
    module = Module(file)
    for visibility, tree in USE.findall(code):
        for name, path in leaves(tree):
            module.names[name] = path
            is_only_reexported = visibility and not re.search(rf"(?<!mod )\b{name}\b", body)
            if not is_only_reexported:
                module.imports.append(path)
    module.imports.extend(tuple(path.split("::")) for path in QUALIFIED_PATH.findall(body))
    return module


def modules_of(crate: Path) -> dict[ItemPath, Module]:
    modules = {}
    for file in sorted((crate / "src").rglob("*.rs")):
        path = file.relative_to(crate / "src").with_suffix("").parts
        if "tests" not in path:
            modules[path[:-1] if path[-1] in ("lib", "main", "mod") else path] = parse(file)
    return modules


def definer(modules: dict[ItemPath, Module], start: ItemPath, path: ItemPath) -> ItemPath | None:
    """The module that defines what `path` names in the module `start`. None if it is in another crate."""
    here = start
    for position, segment in enumerate(path):
        brought_in = modules[here].names.get(segment)
        if segment == "crate":
            here = ()
        elif segment == "super":
            here = here[:-1]
        elif (*here, segment) in modules:
            here = (*here, segment)
        elif brought_in and brought_in[0] != segment:
            return definer(modules, here, brought_in + path[position + 1 :])
        elif segment != "self":
            return here if position > 0 else None
    return here


def circles(crate: Path) -> list[list[Path]]:
    modules = modules_of(crate)
    edges = {
        name: {definer(modules, name, path) for path in module.imports} & set(modules) - {name}
        for name, module in modules.items()
    }
    reached = {}
    for name in modules:
        seen: set[ItemPath | None] = set()
        waiting = list(edges[name])
        while waiting:
            other = waiting.pop()
            if other is not None and other not in seen:
                seen.add(other)
                waiting.extend(edges[other])
        reached[name] = seen
    groups = {
        tuple(other for other in modules if other in reached[name] and name in reached[other]) for name in modules
    }
    return [[modules[name].file for name in group] for group in sorted(groups) if group]


def main() -> int:
    found = [circle for crate in sys.argv[1:] for circle in circles(Path(crate))]
    for circle in found:
        print("these import each other in a circle:", *circle, sep="\n  ")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
