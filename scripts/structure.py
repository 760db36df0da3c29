#!/usr/bin/env python3
"""Checks that no files of the library import each other in a circle, and that no type's name has two meanings."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "shared/src"
TEST_FILES = {"tests", "property", "round_trip", "fuzz"}

Module = tuple[str, ...]


def code_of(path: Path) -> str:
    """A file's code, less its comments, its strings and its tests."""
    text = re.sub(r"^#\[cfg\(test\)\]\nmod \w+ \{.*", "", path.read_text(), flags=re.MULTILINE | re.DOTALL)
    return re.sub(r'//[^\n]*|r#".*?"#|r"[^"]*"|\'(?:\\.|[^\\])\'|"(?:\\.|[^"\\])*"', "", text, flags=re.DOTALL)


def module_of(path: Path) -> Module:
    parts = path.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


CODE = {module_of(path): code_of(path) for path in SOURCE.rglob("*.rs") if path.stem not in TEST_FILES}


def flattened(tree: str) -> Iterator[Module]:
    """Each path of a `use` tree."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        paths = ",".join(group[1] + item.strip() for item in group[2].split(",") if item.strip())
        tree = tree[: group.start()] + paths + tree[group.end() :]
    for path in tree.split(","):
        yield tuple(part for index, part in enumerate(path.split()[0].split("::")) if part != "self" or index == 0)


def absolute(module: Module, path: Module) -> Module | None:
    """None for a path into another crate."""
    if path[0] == "crate":
        return path[1:]
    while path[:1] == ("super",):
        module, path = module[:-1], path[1:]
        if path[:1] != ("super",):
            return module + path
    if path[0] == "self":
        return module + path[1:]
    return module + path if module + path[:1] in CODE else None


def imports(module: Module, *, public: bool) -> Iterator[Module]:
    for visibility, tree in re.findall(r"^(pub(?:\(\w+\))? )?use ([^;]+);", CODE[module], re.MULTILINE):
        for path in flattened(tree) if bool(visibility) == public else ():
            if (found := absolute(module, path)) is not None:
                yield found


def home_of(path: Module) -> Module:
    """The file that defines what `path` names, past any that only hand it on."""
    module = max((path[:length] for length in range(len(path) + 1) if path[:length] in CODE), key=len)
    name = path[len(module) : len(module) + 1]
    for public in (True, False):
        for source in imports(module, public=public):
            if name and source[-1:] == name and source not in CODE:
                return home_of(source)
    return module


def needs(module: Module) -> set[Module]:
    """The files that this one names. Handing an item on with `pub use` is no need of it."""
    body = re.sub(r"^\s*(pub(\(\w+\))? )?use [^;]+;", "", CODE[module], flags=re.MULTILINE)
    imported = list(imports(module, public=False))
    modules = {path[-1]: path for path in imported if path in CODE and path}
    paths = [path for path in imported if path not in CODE]
    paths += [path for path in imports(module, public=True) if re.search(rf"\b{path[-1]}\b(?!;)", body)]
    for written in re.findall(r"(?<![\w:])[a-z_]+(?:::\w+)+", body):
        first, *rest = written.split("::")
        found = modules[first] + tuple(rest) if first in modules else absolute(module, (first, *rest))
        paths += [found] if found is not None else []
    return {home_of(path) for path in paths} - {module}


def circles() -> list[list[Module]]:
    reach = {module: needs(module) for module in CODE}
    for through in CODE:
        for reached in reach.values():
            if through in reached:
                reached |= reach[through]
    found = {frozenset(other for other in reach[module] if module in reach[other]) for module in CODE}
    return sorted(sorted(circle) for circle in found if circle)


def repeated_types() -> dict[str, list[Module]]:
    homes = defaultdict(list)
    for module, code in CODE.items():
        for name in set(re.findall(r"\b(?:struct|enum|trait|type) ([A-Z]\w*)", code)) - {"Err", "Error", "Item"}:
            homes[name].append(module)
    return {name: sorted(modules) for name, modules in sorted(homes.items()) if len(modules) > 1}


def names(modules: list[Module]) -> str:
    return ", ".join("/".join(module) for module in modules)


def main() -> int:
    faults = [f"these import each other: {names(circle)}" for circle in circles()]
    faults += [f"`{name}` is defined in {names(modules)}" for name, modules in repeated_types().items()]
    print("\n".join(faults) or f"{len(CODE)} files, with no circle and no name of two types")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
