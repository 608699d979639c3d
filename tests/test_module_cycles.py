"""No modules of a crate import each other in a circle: neither files, nor sibling folders taken as wholes.

A path counts against the file that defines the item, whatever re-exports lead there. So a file that only declares
modules and re-exports is in no circle. Comments and `#[cfg(test)]` items are left out.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

TOKEN = re.compile(
    r"""
      //[^\n]* | /\*.*?\*/                          # comments
    | b?r(?P<hashes>\#*)".*?"(?P=hashes)            # raw strings
    | "(?:\\.|[^"\\])*" | '(?:\\.[^']*|[^'\\])'     # strings and characters
    | (?P<code>'?\w+ | :: | \.\. | \S)
    """,
    re.VERBOSE | re.DOTALL,
)
NESTING = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}
DEFINING_WORDS = {"const", "enum", "fn", "static", "struct", "trait", "type", "union"}
TEST_ONLY = ["#", "[", "cfg", "(", "test", ")", "]"]

RustPath = tuple[str, ...]
# For each importer, what it imports, with one path that shows it.
Graph = dict[str, dict[str, str]]


@dataclass(eq=False)
class Module:
    file: Path
    # Where the files of its children lie.
    folder: Path
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    defined: set[str] = field(default_factory=set)
    imported: dict[str, RustPath] = field(default_factory=dict)
    globs: list[RustPath] = field(default_factory=list)
    mentioned: list[RustPath] = field(default_factory=list)
    has_code: bool = False

    def lineage(self) -> list["Module"]:
        """The modules from the crate's root down to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def with_descendants(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.with_descendants()


def tokens_of(file: Path) -> deque[str]:
    return deque(match["code"] for match in TOKEN.finditer(file.read_text(encoding="utf-8")) if match["code"])


def skip_item(tokens: deque[str]) -> None:
    depth = 0
    while depth + NESTING.get(tokens[0], 0) >= 0:
        token = tokens.popleft()
        depth += NESTING.get(token, 0)
        if depth == 0 and token in (";", "}"):
            return


def read_use(module: Module, tokens: deque[str], path: RustPath = ()) -> None:
    """Reads a tree such as `a::{self, b as c, d::*}`."""
    while tokens[0] not in ("{", "}", ",", ";", "as"):
        token = tokens.popleft()
        if token != "::" and not (token == "self" and path):
            path += (token,)

    if tokens[0] == "{":
        while tokens.popleft() != "}":
            if tokens[0] != "}":
                read_use(module, tokens, path)
    elif path[-1] == "*":
        module.globs.append(path[:-1])
    else:
        name = path[-1]
        if tokens[0] == "as":
            tokens.popleft()
            name = tokens.popleft()
        module.imported[name] = path
        module.mentioned.append(path)


def read_child(module: Module, tokens: deque[str]) -> None:
    """Reads what follows `mod`."""
    name = tokens.popleft()
    folder = module.folder / name
    if tokens.popleft() == "{":
        child = Module(module.file, folder, module)
    else:
        file = folder / "mod.rs" if (folder / "mod.rs").exists() else folder.with_suffix(".rs")
        child, tokens = Module(file, folder, module), tokens_of(file)
    module.children[name] = child
    read_module(child, tokens)


def read_path(first: str, tokens: deque[str]) -> RustPath:
    path = [first]
    while len(tokens) > 1 and tokens[0] == "::" and tokens[1].isidentifier():
        tokens.popleft()
        path.append(tokens.popleft())
    return tuple(path)


def read_module(module: Module, tokens: deque[str]) -> None:
    """Reads up to the end of the file, or to the brace that closes an inline module."""
    depth, previous = 0, ""
    while tokens and depth >= 0:
        if all(index < len(tokens) and tokens[index] == word for index, word in enumerate(TEST_ONLY)):
            skip_item(tokens)
            continue

        token = tokens.popleft()
        depth += NESTING.get(token, 0)
        if token == "use" and tokens[0] != "<":
            read_use(module, tokens)
        elif token == "mod":
            read_child(module, tokens)
        elif token == "macro_rules":
            module.defined.add(tokens[1])
        elif token in DEFINING_WORDS and depth == 0:
            module.defined.add(tokens[0])
        elif token.isidentifier() and previous not in (".", "::"):
            module.mentioned.append(read_path(token, tokens))
        module.has_code |= token == "impl" or bool(module.defined)
        previous = token


@dataclass(frozen=True)
class Target:
    """Where a path leads: to a module itself, or to an item that the module defines."""

    module: Module
    is_item: bool


def resolve(module: Module, path: RustPath, trail: frozenset[tuple[Module, str]] = frozenset()) -> Target | None:
    """None for what is outside the crate. `trail` holds the imports that are being followed."""
    if not path:
        return Target(module, is_item=False)
    name, rest = path[0], path[1:]
    relatives = {"crate": module.lineage()[0], "super": module.parent, "self": module}
    named_module = relatives.get(name) or module.children.get(name)

    # A function may share its name with a module, which is meant if the path goes on.
    if named_module and rest:
        return resolve(named_module, rest, trail)
    if name in module.defined:
        return Target(module, is_item=True)
    if (module, name) in trail:
        return None
    followed = trail | {(module, name)}
    if name in module.imported:
        return resolve(module, module.imported[name] + rest, followed)
    if named_module:
        return Target(named_module, is_item=False)
    through_globs = (resolve(module, glob + path, followed) for glob in module.globs if glob[0] != name)
    return next(filter(None, through_globs), None)


def imports(root: Module) -> Iterator[tuple[Module, Module, RustPath]]:
    for module in root.with_descendants():
        for path in module.mentioned:
            target = resolve(module, path)
            if module.has_code and target and target.is_item and target.module.file != module.file:
                yield module, target.module, path


def sibling_that_holds(module: Module, other: Module) -> Path:
    """The largest file or folder that holds `module` but not `other`."""
    for ancestor in module.lineage():
        if ancestor not in other.lineage():
            has_folder = any(child.file != ancestor.file for child in ancestor.children.values())
            return ancestor.folder if has_folder else ancestor.file
    return module.file


def reachable(graph: Graph, start: str) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        new = graph.get(waiting.pop(), {}).keys() - found
        found |= new
        waiting.extend(new)
    return found


def circles_in(graph: Graph) -> dict[tuple[str, ...], list[str]]:
    """Each largest set of nodes that all reach each other, with the imports among them."""
    reach = {node: reachable(graph, node) for node in graph}
    circles = {tuple(sorted(other for other in reach[node] if node in reach.get(other, ()))) for node in graph}
    return {
        circle: [f"{a} → {b}: {graph[a][b]}" for a in circle for b in circle if b in graph[a]]
        for circle in sorted(circles)
        if len(circle) > 1
    }


def circles_of_crate(root_file: Path) -> dict[tuple[str, ...], list[str]]:
    root = Module(root_file, root_file.parent, None)
    read_module(root, tokens_of(root_file))

    def name(path: Path) -> str:
        return path.relative_to(root.folder).as_posix()

    files: Graph = {}
    siblings: Graph = {}
    for user, used, path in imports(root):
        spelled = "::".join(path)
        files.setdefault(name(user.file), {}).setdefault(name(used.file), spelled)
        source, target = sibling_that_holds(user, used), sibling_that_holds(used, user)
        siblings.setdefault(name(source), {}).setdefault(name(target), f"{spelled} in {name(user.file)}")
    return circles_in(siblings) | circles_in(files)


def crate_roots(workspace: Path) -> list[Path]:
    folders = ["crates/*/src", "examples/*/src", "xtask/src"]
    return sorted(
        file for folder in folders for name in ("lib", "main") for file in workspace.glob(f"{folder}/{name}.rs")
    )


@pytest.mark.parametrize("root_file", crate_roots(ROOT), ids=lambda file: file.relative_to(ROOT).as_posix())
def test_no_modules_import_each_other_in_a_circle(root_file: Path) -> None:
    lines = [line for among in circles_of_crate(root_file).values() for line in among]
    assert not lines, "\n".join(["these imports form circles:", *lines])


# It has no circle: `top` uses `shapes/`, in which `square` uses `side`, which uses `base`.
MADE_UP_CRATE = {
    "lib.rs": "mod base; mod shapes; mod top; pub use shapes::*; pub use top::{Top as Summit, top};",
    "base.rs": "pub struct Base;",
    "top.rs": "use crate::Square; pub struct Top(Square); pub fn top() {}",
    "shapes/mod.rs": "mod side; pub(crate) mod square; pub(crate) mod unit; pub use square::Square;",
    "shapes/side.rs": "use crate::base::Base; pub struct Side(Base);",
    "shapes/square.rs": "pub struct Square(super::side::Side);",
    "shapes/unit.rs": "pub struct Unit;",
}
THROUGH_TOP = [("base.rs", "shapes", "top.rs"), ("base.rs", "shapes/side.rs", "shapes/square.rs", "top.rs")]


@pytest.mark.parametrize(
    ("file", "addition", "expected"),
    [
        ("base.rs", "", []),
        ("base.rs", "use crate::top::Top;", THROUGH_TOP),
        ("base.rs", "use crate::Summit;", THROUGH_TOP),
        ("base.rs", "use {std::fmt, super::{top::{self as peak,}}}; fn f(_: peak::Top) {}", THROUGH_TOP),
        ("base.rs", "use crate::top::*; fn f(_: Top) {}", THROUGH_TOP),
        ("base.rs", "fn f<'a>(_: &'a str) { let _ = '\"'; crate::top(); let _ = '\"'; }", THROUGH_TOP),
        ("base.rs", "mod inner { fn f(_: super::super::Summit) {} }", THROUGH_TOP),
        ("base.rs", "#[cfg(test)] mod tests { fn f() {} } use crate::Summit;", THROUGH_TOP),
        ("base.rs", "#[cfg(test)] mod tests { fn f() {} use crate::Summit; }", []),
        ("base.rs", '/// [`crate::Summit`]\nconst A: [&str; 2] = ["crate::Summit", r#"" crate::Summit"#];', []),
        ("base.rs", "use crate::shapes::unit::Unit;", [("base.rs", "shapes")]),
        ("shapes/side.rs", "use super::Square;", [("shapes/side.rs", "shapes/square.rs")]),
        ("shapes/mod.rs", "pub use crate::top::Top;", []),
    ],
)
def test_circles_are_found_in_a_made_up_crate(
    tmp_path: Path, file: str, addition: str, expected: list[tuple[str, ...]]
) -> None:
    (tmp_path / "shapes").mkdir()
    for name, text in MADE_UP_CRATE.items():
        (tmp_path / name).write_text(f"{text}\n{addition}" if name == file else text)
    assert list(circles_of_crate(tmp_path / "lib.rs")) == expected
