"""Writes Rust that compiles only while every documented item of a release is still there, as it was.

    python tests/release/rust_api.py FOLDER_OF_RUSTDOC_JSON > tests/compatibility/v0_1_0.rs

docs/installing.md says how to make the JSON. What cannot be checked is listed on standard error.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rust_syntax import Json, Syntax, Undocumented, angled, named_parameters, one_lifetime, variant_of

ROOT = Path(__file__).resolve().parents[2]

# The compiler's own traits, which stable Rust cannot name.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}
# A type that is Send and Sync just as far as a trait asks, so that a new supertrait shows.
THREAD_MARKERS = {
    (True, True): "()",
    (True, False): "std::cell::Cell<()>",
    (False, True): "std::sync::MutexGuard<'a, ()>",
    (False, False): "*const ()",
}
FEATURES = {"sindex::cli": "cli"}


class Crate:
    """One file of rustdoc's JSON."""

    def __init__(self, file: Path) -> None:
        self.json: Json = json.loads(file.read_text(encoding="utf-8"))
        self.root = self.item(self.json["root"])
        self.name: str = self.root["name"]

    def item(self, id: int) -> Json:
        return dict(self.json["index"][str(id)])

    def definition(self, id: int) -> tuple[str, ...]:
        return tuple(self.json["paths"][str(id)]["path"])

    def exports(self, module: Json | None = None, prefix: str = "") -> Iterator[tuple[str, int]]:
        """Each documented path with the id of its item, which may be another crate's."""
        for child in map(self.item, (module or self.root)["inner"]["module"]["items"]):
            kind, content = variant_of(child["inner"])
            if kind == "use" and content["is_glob"]:
                raise NotImplementedError(f"teach {__name__} to follow `pub use {content['source']}::*`")
            name, id = (content["name"], content["id"]) if kind == "use" else (child["name"], child["id"])
            path = f"{prefix or self.name}::{name}"
            if self.is_own(id) and "module" in self.item(id)["inner"]:
                yield from self.exports(self.item(id), path)
            else:
                yield path, id

    def is_own(self, id: int) -> bool:
        return str(id) in self.json["index"] and self.item(id)["crate_id"] == 0

    def impls(self) -> Iterator[Json]:
        """Its impl blocks and auto traits, without what blanket impls of other crates give to every type."""
        for item in self.json["index"].values():
            impl = item["inner"].get("impl")
            if impl and item["crate_id"] == 0 and not impl["blanket_impl"] and not impl["is_negative"]:
                yield impl


def scoped(*statements: str) -> str:
    """An unnamed scope, so that the checks need no names of their own."""
    return "const _: () = {\n" + "\n".join(statements) + "\n};"


def has_type(place: str, type: str) -> str:
    """Unlike a reference, a raw pointer is not coerced through Deref."""
    return f"let _: *const {type} = &raw const {place};"


def is_exhaustive(item: Json) -> bool:
    return "non_exhaustive" not in item["attrs"]


def is_generic(function: Json) -> bool:
    has_parameters = any("lifetime" not in parameter["kind"] for parameter in function["generics"]["params"])
    return has_parameters or "impl_trait" in json.dumps(function["sig"]["output"])


class Writer:
    """The checks of one crate."""

    def __init__(self, crate: Crate, public_paths: dict[tuple[str, ...], str]) -> None:
        self.crate = crate
        self.syntax = Syntax(crate.json["paths"], public_paths)

    def item(self, path: str, item: Json) -> str:
        kind, content = variant_of(item["inner"])
        match kind:
            case "function":
                return scoped(self.function(self.syntax, path, content))
            case "constant" | "static":
                return scoped(
                    f"fn value() {{ let value = {path}; {has_type('value', self.syntax.type(content['type']))} }}"
                )
            case "type_alias":
                return self.inspect(path, content, has_type("value", self.syntax.type(content["type"])))
            case "struct":
                return self.inspect(path, content, self.struct(path, item))
            case "enum":
                return self.inspect(path, content, self.enum(path, item))
            case "trait":
                return self.trait(path, content)
        raise NotImplementedError(f"teach {__name__} to check the {kind} {path}")

    def inspect(self, path: str, definition: Json, body: str) -> str:
        """A function in which `value` has this type."""
        generics = definition["generics"]
        type = path + angled([parameter["name"] for parameter in generics["params"]])
        return scoped(f"fn inspect{self.syntax.declaration(generics)}(value: {type}) {{ {body} }}")

    def fields(self, shape: Json | str) -> tuple[dict[str, str], bool]:
        """The types of the documented fields by name, and whether those are all the fields."""
        kind, content = variant_of(shape)
        if content is None:
            return {}, True
        ids = content if kind == "tuple" else content["fields"]
        is_complete = None not in ids if kind == "tuple" else not content["has_stripped_fields"]
        fields = [self.crate.item(id) for id in ids if id is not None]
        return {field["name"]: self.syntax.type(field["inner"]["struct_field"]) for field in fields}, is_complete

    def struct(self, path: str, item: Json) -> str:
        shape = item["inner"]["struct"]["kind"]
        fields, is_complete = self.fields(shape)
        checks = [has_type(f"value.{name}", type) for name, type in fields.items()]
        if not (is_complete and is_exhaustive(item)):
            return "".join(checks)

        literals = {
            "unit": path,
            "tuple": f"{path}({', '.join(f'value.{name}' for name in fields)})",
            "plain": f"{path} {{ {', '.join(f'{name}: value.{name}' for name in fields)} }}",
        }
        return "".join([*checks, f"let _ = {literals[variant_of(shape)[0]]};"])

    def enum(self, path: str, item: Json) -> str:
        enum = item["inner"]["enum"]
        variants = [self.crate.item(id) for id in enum["variants"]]
        arms = [self.arm(f"{path}::{variant['name']}", variant) for variant in variants]
        if enum["has_stripped_variants"] or not is_exhaustive(item):
            arms.append("_ => {}")
        return f"match value {{ {' '.join(arms)} }}"

    def arm(self, path: str, variant: Json) -> str:
        """A pattern without `..` compiles just where the variant can also be built."""
        shape = variant["inner"]["variant"]["kind"]
        fields, is_complete = self.fields(shape)
        bindings = {f"field{name}" if name.isdigit() else name: type for name, type in fields.items()}
        listed = ", ".join(bindings if is_complete and is_exhaustive(variant) else [*bindings, ".."])
        patterns = {"plain": path, "tuple": f"{path}({listed})", "struct": f"{path} {{ {listed} }}"}
        checks = "".join(has_type(name, type) for name, type in bindings.items())
        return f"{patterns[variant_of(shape)[0]]} => {{ {checks} }}"

    def function(self, syntax: Syntax, path: str, function: Json, *outer: Json) -> str:
        """A function that takes a pointer to the original, or else calls it."""
        inputs, output = function["sig"]["inputs"], function["sig"]["output"]
        names = [f"a{index}" for index in range(len(inputs))]
        types = [syntax.type(type) for _, type in inputs]
        generics = [*outer, function["generics"]]

        # A free function has no `self` from which its result would borrow, so that lifetime gets a name.
        borrowing = replace(syntax, elided="'this")
        returns = syntax.returns(output)
        if inputs and inputs[0][0] == "self" and types[0].startswith("&") and borrowing.returns(output) != returns:
            reference = inputs[0][1]["borrowed_ref"]
            types[0], returns = borrowing.reference(reference), borrowing.returns(output)
            generics.append(one_lifetime("'this"))

        name = path.rpartition("::")[2]
        header = f"fn {name}{syntax.declaration(*generics)}"
        if not (is_generic(function) or function["header"]["is_const"]):
            # Taking the receiver tells the compiler that its type outlives the borrow.
            receiver = f"_: {types[0]}" if "'this" in returns else ""
            pointer = f"fn({', '.join(types)}){returns}"
            return f"{header}({receiver}){syntax.where(*generics)} {{ let _: {pointer} = {path}; }}"

        # A pointer's type can spell neither `impl Trait` nor `const`.
        explicit = [one["name"] for one in named_parameters(function["generics"]) if "lifetime" not in one["kind"]]
        call = f"{path}{'::' if explicit else ''}{angled(explicit)}({', '.join(names)})"
        parameters = ", ".join(f"{name}: {type}" for name, type in zip(names, types, strict=True))
        constness = "const " if function["header"]["is_const"] else ""
        return f"{constness}{header}({parameters}){returns}{syntax.where(*generics)} {{ {call} }}"

    def stub(self, member: Json) -> str:
        """A trait's method, without a body that does anything."""
        function = member["inner"]["function"]
        parameters = [
            f"{'self' if name == 'self' else '_'}: {self.syntax.type(type)}".replace("self: &Self", "&self")
            .replace("self: &mut Self", "&mut self")
            .replace("self: Self", "self")
            for name, type in function["sig"]["inputs"]
        ]
        header = f"fn {member['name']}{self.syntax.declaration(function['generics'])}({', '.join(parameters)})"
        returns = self.syntax.returns(function["sig"]["output"])
        return f"{header}{returns}{self.syntax.where(function['generics'])} {{ unimplemented!() }}"

    def trait(self, path: str, trait: Json) -> str:
        supertraits = list(map(self.syntax.bound, trait["bounds"]))
        marker = THREAD_MARKERS["Send" in supertraits, "Sync" in supertraits]
        derived = [name for name in supertraits if name not in ("Send", "Sync")]
        derive = f"#[derive({', '.join(derived)})]" if derived else ""

        members = [self.crate.item(id) for id in trait["items"]]
        required = [member for member in members if not member["inner"]["function"]["has_body"]]
        checks = []
        for name, methods in [("OnlyRequired", required), ("EveryMethod", members)]:
            checks.append(f"{derive} struct {name}<'a>(std::marker::PhantomData<(&'a (), {marker})>);")
            checks.append(f"impl {path} for {name}<'_> {{ {' '.join(map(self.stub, methods))} }}")

        if supertraits:
            checks.append(f"fn supertraits(value: impl {path}) -> impl {' + '.join(supertraits)} {{ value }}")
        if trait["is_dyn_compatible"]:
            checks.append(f"fn as_object(value: &dyn {path}) {{}}")
        return scoped(*checks)

    def members(self, impl: Json) -> Iterator[str]:
        """The methods and constants of an inherent impl."""
        # The lifetime of `impl Type<'_>` is the same one wherever `Self` appears.
        type = replace(self.syntax, elided="'own").type(impl["for"])
        generics = [impl["generics"], one_lifetime("'own")] if "'own" in type else [impl["generics"]]
        syntax = replace(self.syntax, self_type=type)
        for member in map(self.crate.item, impl["items"]):
            kind, content = variant_of(member["inner"])
            path = f"<{type}>::{member['name']}" if "<" in type or " " in type else f"{type}::{member['name']}"
            try:
                if kind == "function":
                    yield self.function(syntax, path, content, *generics)
                else:
                    yield f"const {member['name']}: {syntax.type(content['type'])} = {path};"
            except Undocumented as error:
                print(f"{path} is not checked: it mentions the undocumented {error}", file=sys.stderr)

    def implemented_trait(self, impl: Json) -> str:
        """The trait as a bound, with its associated types."""
        syntax = replace(self.syntax, self_type=self.syntax.type(impl["for"]))
        associated = [
            f"{member['name']} = {syntax.type(member['inner']['assoc_type']['type'])}"
            for member in map(self.crate.item, impl["items"])
            if "assoc_type" in member["inner"]
        ]
        name, _, arguments = syntax.path(impl["trait"]).removesuffix(">").partition("<")
        return name + angled([*filter(None, [arguments]), *associated])

    def impls(self) -> Iterator[str]:
        members: dict[str, list[str]] = defaultdict(list)
        traits: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        for impl in self.crate.impls():
            generics = impl["generics"]
            try:
                type = self.syntax.type(impl["for"])
                if impl["trait"] is None:
                    members[type].extend(self.members(impl))
                elif impl["trait"]["path"].rpartition("::")[2] not in UNSTABLE_TRAITS:
                    trait = self.implemented_trait(impl)
                    traits[type, self.syntax.declaration(generics), self.syntax.where(generics)].add(trait)
            except Undocumented as error:
                print(f"an impl in {self.crate.name} is not checked: it mentions {error}", file=sys.stderr)

        yield from (scoped(*sorted(checks)) for _, checks in sorted(members.items()) if checks)
        for (type, declaration, where), names in sorted(traits.items()):
            bounds = " + ".join(sorted(names))
            if type.startswith("dyn "):
                type, bounds = f"Box<{type}>", f"Box<impl {bounds} + ?Sized>"
            else:
                bounds = f"impl {bounds}"
            yield scoped(f"fn implements{declaration}(value: {type}) -> {bounds}{where} {{ value }}")


def reexport(path: str, definition: tuple[str, ...], crates: dict[str, Crate]) -> str:
    """Another crate's item, or a whole crate, under a second path."""
    if len(definition) > 1:
        return scoped(f"use {path};")
    inner_paths = (inner.partition("::")[2] for inner, _ in crates[definition[0]].exports())
    return scoped(f"use {path}::{{{', '.join(f'{inner} as _' for inner in sorted(inner_paths))}}};")


def checks_of(crate: Crate, crates: dict[str, Crate], public_paths: dict[tuple[str, ...], str]) -> Iterator[str]:
    writer = Writer(crate, public_paths)
    for path, id in sorted(crate.exports()):
        gate = "".join(f'#[cfg(feature = "{name}")]\n' for module, name in FEATURES.items() if path.startswith(module))
        if not crate.is_own(id):
            yield reexport(path, crate.definition(id), crates)
            continue
        try:
            yield gate + writer.item(path, crate.item(id))
        except Undocumented as error:
            print(f"only the name of {path} is checked: it mentions the undocumented {error}", file=sys.stderr)
            yield gate + scoped(f"use {path};")
    yield from writer.impls()


def source(folder: Path) -> str:
    crates = {crate.name: crate for crate in map(Crate, sorted(folder.glob("sindex*.json")))}
    public_paths = {
        crate.definition(id): path for crate in crates.values() for path, id in crate.exports() if crate.is_own(id)
    }

    version = crates["sindex"].json["crate_version"]
    parts = [f"// Generated by tests/release/rust_api.py from the documentation of sindex {version}. Do not edit."]
    for crate in crates.values():
        parts += [f"// {crate.name}", *checks_of(crate, crates, public_paths)]
    return "\n\n".join(parts)


if __name__ == "__main__":
    subprocess.run(["rustfmt", "--edition=2024"], input=source(Path(sys.argv[1])).encode(), cwd=ROOT, check=True)
