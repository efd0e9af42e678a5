"""The graph of imports among the modules of a package, read from its sources."""

import ast
from importlib.util import resolve_name


def lineage(module):
    """The module, and the packages that hold it."""
    parts = module.split(".")
    return {".".join(parts[: count + 1]) for count in range(len(parts))}


def named_modules(source, package, modules):
    """Yields what each import names, wherever it stands: also in a function, or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                base = resolve_name("." * level + (module or ""), package)
                yield from (name if (name := f"{base}.{alias.name}") in modules else base for alias in names)
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"), args=[ast.Constant(name), *_]
            ):
                yield resolve_name(name, package)


def import_graph(folder):
    """Maps each module to those that it imports. These include a package that it enters from outside."""
    paths = {
        ".".join(path.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.pyi")])
    }
    graph = {}
    for module, path in paths.items():
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        named = set(named_modules(path.read_text(encoding="utf-8"), package, paths))
        entered = {holder for name in named for holder in lineage(name)} - lineage(package)
        graph[module] = (named | entered) & paths.keys()
    return graph
