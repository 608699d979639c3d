"""Spells the types and generics of rustdoc's JSON as Rust that compiles outside their crate."""

from dataclasses import dataclass, replace
from typing import Any

Json = dict[str, Any]

PRELUDE = {
    *("AsRef", "Box", "Clone", "Copy", "Default", "Drop", "Eq", "Fn", "FnMut", "FnOnce", "From", "Into"),
    *("IntoIterator", "Iterator", "Option", "Ord", "PartialEq", "PartialOrd", "Result", "Send", "Sized", "String"),
    *("Sync", "ToString", "TryFrom", "Unpin", "Vec"),
}


class Undocumented(Exception):
    """A signature names an item that is outside the promise."""


def variant_of(tagged: Json | str) -> tuple[str, Any]:
    """The name and content of an enum's variant, as serde writes it."""
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


def angled(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


def foreign_path(definition: list[str]) -> str:
    """Rustdoc says where an item is defined, which is often a private module."""
    crate, module, name = definition[0], definition[1], definition[-1]
    if crate not in ("alloc", "core", "std"):
        return f"{crate.removesuffix('_core')}::{name}"
    if name in PRELUDE and module not in ("fmt", "io"):
        return name
    return f"std::sync::atomic::{name}" if "atomic" in definition else f"std::{module}::{name}"


@dataclass(frozen=True)
class Syntax:
    # Rustdoc's table of where each item that one crate mentions is defined.
    definitions: Json
    # The documented path of each item of the workspace, by where it is defined.
    public_paths: dict[tuple[str, ...], str]
    self_type: str = "Self"
    # What to write for a lifetime that is left out.
    elided: str | None = None

    def path(self, path: Json) -> str:
        definition = self.definitions.get(str(path["id"]), {}).get("path")
        if definition and not definition[0].startswith("sindex"):
            return foreign_path(definition) + self.arguments(path["args"])
        if tuple(definition or ()) not in self.public_paths:
            raise Undocumented(path["path"])
        return self.public_paths[tuple(definition)] + self.arguments(path["args"])

    def arguments(self, arguments: Json | None) -> str:
        if arguments is None:
            return ""
        kind, content = variant_of(arguments)
        if kind == "parenthesized":
            return self.call(content["inputs"], content["output"])
        constraints = [
            f"{constraint['name']} = {self.type(constraint['binding']['equality']['type'])}"
            for constraint in content["constraints"]
        ]
        return angled([*map(self.argument, content["args"]), *constraints])

    def argument(self, argument: Json) -> str:
        kind, content = variant_of(argument)
        if kind == "lifetime":
            return self.lifetime(content)
        return self.type(content) if kind == "type" else str(content["expr"])

    def lifetime(self, name: str) -> str:
        return self.elided if self.elided and name == "'_" else name

    def call(self, inputs: list[Json], output: Json | None) -> str:
        """The `(A, B) -> C` of a closure or function pointer, which has its own elided lifetimes."""
        inner = replace(self, elided=None)
        return f"({', '.join(map(inner.type, inputs))}){inner.returns(output)}"

    def returns(self, output: Json | None) -> str:
        return f" -> {self.type(output)}" if output else ""

    def type(self, tagged: Json) -> str:
        kind, content = variant_of(tagged)
        match kind:
            case "resolved_path":
                return self.path(content)
            case "primitive" | "generic":
                return self.self_type if content == "Self" else str(content)
            case "tuple":
                return f"({''.join(f'{self.type(part)}, ' for part in content)})"
            case "slice":
                return f"[{self.type(content)}]"
            case "array":
                return f"[{self.type(content['type'])}; {content['len']}]"
            case "borrowed_ref":
                return self.reference(content)
            case "function_pointer":
                return "fn" + self.call([type for _, type in content["sig"]["inputs"]], content["sig"]["output"])
            case "impl_trait":
                return f"impl {self.bounds(content)}"
            case "dyn_trait":
                traits = [self.path(bound["trait"]) for bound in content["traits"]]
                lifetimes = [self.lifetime(content["lifetime"])] if content["lifetime"] else []
                return "dyn " + " + ".join([*traits, *lifetimes])
        raise NotImplementedError(f"teach {__name__} to spell {tagged}")

    def reference(self, reference: Json) -> str:
        target = self.type(reference["type"])
        if target.startswith(("dyn ", "impl ")) and " + " in target:
            target = f"({target})"
        lifetime = self.lifetime(reference["lifetime"]) if reference["lifetime"] else self.elided
        words = [lifetime, "mut" if reference["is_mutable"] else None, target]
        return "&" + " ".join(filter(None, words))

    def bound(self, bound: Json) -> str:
        kind, content = variant_of(bound)
        if kind == "outlives":
            return self.lifetime(content)
        return ("?" if content["modifier"] == "maybe" else "") + self.path(content["trait"])

    def bounds(self, bounds: list[Json]) -> str:
        return " + ".join(map(self.bound, bounds))

    def parameter(self, parameter: Json) -> str:
        name, (kind, content) = parameter["name"], variant_of(parameter["kind"])
        if kind == "const":
            return f"const {name}: {self.type(content['type'])}"
        bounds = " + ".join(content["outlives"]) if kind == "lifetime" else self.bounds(content["bounds"])
        return f"{name}: {bounds}" if bounds else str(name)

    def declaration(self, *generics: Json) -> str:
        """The `<'a, T: Bound>` that declares all of these generics."""
        parameters = [parameter for one in generics for parameter in named_parameters(one)]
        parameters.sort(key=lambda parameter: "lifetime" not in parameter["kind"])
        return angled(list(map(self.parameter, parameters)))

    def where(self, *generics: Json) -> str:
        predicates = [predicate["bound_predicate"] for one in generics for predicate in one["where_predicates"]]
        clauses = [f"{self.type(predicate['type'])}: {self.bounds(predicate['bounds'])}" for predicate in predicates]
        return f" where {', '.join(clauses)}" if clauses else ""


def one_lifetime(name: str) -> Json:
    """Generics that declare only this lifetime."""
    return {"params": [{"name": name, "kind": {"lifetime": {"outlives": []}}}], "where_predicates": []}


def named_parameters(generics: Json) -> list[Json]:
    """Rustdoc also lists a parameter for each `impl Trait` argument."""
    return [parameter for parameter in generics["params"] if not parameter["kind"].get("type", {}).get("is_synthetic")]
