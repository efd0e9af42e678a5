#!/usr/bin/env python3
"""Writes ops.md and passes.md of docs/reference from the .td files, or checks that they are current.

mlir-tblgen gives the text. Its lists of traits and its tables are replaced, from the records that llvm-tblgen dumps,
by tables with short types and with the defaults. A link names a page of the manual without its folder, which is added
here.
"""

from __future__ import annotations

import argparse
import difflib
import json
import re
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "include" / "exg"

# The heading of each IR/*Ops.td, in the order of the page.
FAMILIES = {
    "Graph": "Graphs and calls",
    "ControlFlow": "Branches and loops",
    "State": "Variables",
    "Order": "Order",
    "Status": "Run-time conditions",
    "Size": "Sizes that depend on data",
    "Arithmetic": "Arithmetic",
    "Shape": "Shapes",
    "Contraction": "Products and windows",
    "Indexing": "Gather and scatter",
    "Slice": "Slices at run-time places",
    "Window": "Reductions over windows",
    "Matrix": "Factors and linear systems",
    "Layer": "Layers",
    "Recurrent": "Recurrences",
    "Sorting": "Sorting",
    "Selection": "Selection",
    "Quantization": "Quantization",
    "Signal": "Running sums, spectra and resizing",
    "Composite": "User-defined ops",
    "Kernel": "Kernels",
    "Collective": "Steps of sorts, running sums and scatters on a GPU",
    "Memory": "Memory",
}

# Applied in order to ODS's summaries of types and attributes.
ABBREVIATIONS = [
    (r"(\d+)-bit signless integer", r"`i\1`"),
    (r"(\d+)-bit float", r"`f\1`"),
    (r"bfloat16 type", "`bf16`"),
    (r"\bindex\b", "`index`"),
    (r"i64 dense array", "list of `i64`"),
    (r"^unit", "flag"),
    (r"^type attribute of ", ""),
    (r"^Array of dictionary attributes", "list of dictionaries"),
    (r"^TypedAttr instance", "typed attribute"),
    (r" attribute whose value is ", ", "),
    (r"^flat symbol reference", "symbol"),
    (r"^variadic of (.*)", r"\1; any number"),
    (r" of any type values| values| attribute$|^ranked ", ""),
    (r"` or (?=`\w+` or )", "`, "),
]

NOTICE = "<!-- Generated from include/exg/**/*.td by tools/docs/generate_reference.py. Do not edit. -->"

OPS_INTRODUCTION = """\
An op is rejected if it breaks one of its numbered constraints. *Unpredictable* means that a
[run-time check](running.md#run-time-checks) ends the call. The ops from [Arithmetic](#arithmetic) to
[Running sums, spectra and resizing](#running-sums-spectra-and-resizing) take integers as signed, and are
[expanded](tutorial.md#expand) into simpler ones. The compiler introduces those under [Kernels](#kernels) and
[Memory](#memory)."""

PASSES_INTRODUCTION = """\
`exg-opt` runs a pass by its name, with options as in `--exg-extract-graph="from=x,bias to=y"`.
[Architecture](architecture.md#phases) gives the order of the passes in the [pipelines](running.md#exg-opt)."""

Record = dict[str, Any]


@dataclass(frozen=True)
class TableGen:
    bin_dir: Path
    includes: Sequence[Path]

    def run(self, tool: str, action: str, source: Path) -> str:
        flags = [f"-I{folder}" for folder in (ROOT / "include", *self.includes)]
        return subprocess.check_output([str(self.bin_dir / tool), action, *flags, str(source)], encoding="utf-8")

    def sections(self, action: str, source: Path) -> dict[str, str]:
        """Maps the name in each heading of the generated Markdown to the prose below it."""
        parts = re.split(r"^### `?-?([\w.-]+).*\n", self.run("mlir-tblgen", action, source), flags=re.MULTILINE)
        return {name: tidy(text) for name, text in zip(parts[1::2], parts[2::2], strict=True)}

    def records(self, source: Path) -> dict[str, Record]:
        records: dict[str, Record] = json.loads(self.run("llvm-tblgen", "--dump-json", source))
        return records


def tidy(section: str) -> str:
    """Keeps the summary and the description, and moves the grammar behind them."""
    text = re.split(r"^(?:Traits:|Interfaces:|Effects:|#### )", section, flags=re.MULTILINE)[0].strip()
    text = re.sub(r"\A_(.*)_$", r"\1.", text, flags=re.MULTILINE)
    text = re.sub(
        r"Example:\n\n((?:    .*\n?)+)",
        lambda example: f"```mlir\n{textwrap.dedent(example[1]).rstrip()}\n```\n",
        text,
    )
    if syntax := re.search(r"\n\nSyntax:\n\n```\n(.*?)\n```", text, flags=re.DOTALL):
        grammar = " ".join(syntax[1].removeprefix("operation ::=").replace("`` ", "").split())
        text = text.replace(syntax[0], "").strip()
        # That of a type or attribute is only a list of C++ types.
        if syntax[1].startswith("operation"):
            text += f"\n\nSyntax:\n\n```\n{textwrap.fill(grammar, 100, break_on_hyphens=False)}\n```"
    return re.sub(r"\n\nSyntax: .*", "", text).strip()


def in_source_order(records: dict[str, Record], base: str) -> list[Record]:
    found = [records[name] for name in records["!instanceof"][base]]
    return sorted(found, key=lambda record: int(record["!locs"][0].rpartition(":")[2]))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines]) if lines else ""


def link(name: str, anchor_prefix: str = "") -> str:
    return f"[`{name}`](#{anchor_prefix}{re.sub(r'[.!#]', '', name)})"


def add_folders_to_links(text: str) -> str:
    """Makes a link such as `running.md#numerics` lead there from docs/reference."""
    for path in (ROOT / "docs").glob("*/*.md"):
        if path.parent.name != "reference":
            text = text.replace(f"]({path.name}", f"](../{path.parent.name}/{path.name}")
    return text


def file_comment(source: Path) -> str:
    """Returns the text below the title line of a .td file, which holds for all its ops."""
    header = source.read_text(encoding="utf-8").partition("\n\n")[0]
    return "\n".join(re.findall(r"^// (.*)", header, flags=re.MULTILINE))


def page(*blocks: str) -> str:
    return "\n\n".join(filter(None, (NOTICE, *blocks))) + "\n"


def describe_constraint(records: dict[str, Record], constraint: Record) -> str:
    if "constraint" in constraint:  # an argument with effects
        return describe_constraint(records, records[constraint["constraint"]["def"]])
    if "enumerants" in constraint:
        return ", ".join(f"`{records[case['def']]['str']}`" for case in constraint["enumerants"])
    if "Optional" in constraint["!superclasses"]:
        return describe_constraint(records, records[constraint["baseType"]["def"]]) + "; optional"
    if "mnemonic" in constraint:
        return f"`!exg.{constraint['mnemonic']}`"
    text: str = constraint["summary"]
    for pattern, replacement in ABBREVIATIONS:
        text = re.sub(pattern, replacement, text)
    default = constraint.get("defaultValue")
    if text == "flag":
        return text
    if default and default != "{}":
        return f"{text}; {default} by default"
    return f"{text}; optional" if default or constraint.get("isOptional") else text


def op_table(records: dict[str, Record], op: Record) -> str:
    rows = []
    for part, role in (("arguments", "operand"), ("results", "result")):
        for reference, name in op[part]["args"]:
            constraint = records[reference["def"]]
            kind = "attribute" if "Attr" in constraint["!superclasses"] else role
            rows.append((f"`{name}`", kind, describe_constraint(records, constraint)))
    return table(("Name", "Role", "Type"), rows)


def ops_page(tablegen: TableGen) -> str:
    for source in (SOURCES / "IR").glob("*Ops.td"):
        if source.stem.removesuffix("Ops") not in FAMILIES:
            sys.exit(f"{source.name} has no heading; add it to FAMILIES in {__file__}")

    index, body = [], []
    for family, heading in FAMILIES.items():
        source = SOURCES / "IR" / f"{family}Ops.td"
        records, sections = tablegen.records(source), tablegen.sections("-gen-op-doc", source)
        ops = {f"exg.{op['opName']}": op for op in in_source_order(records, "Op")}
        index.append((heading, ", ".join(map(link, ops))))
        body += [f"## {heading}", file_comment(source)]
        for name, op in ops.items():
            body += [f"### `{name}`", sections[name], op_table(records, op)]

    source = SOURCES / "IR" / "Dialect.td"
    records = tablegen.records(source)
    for kind, base, sigil in (("Type", "TypeDef", "!"), ("Attribute", "AttrDef", "#")):
        sections = tablegen.sections(f"-gen-{base.lower()}-doc", source)
        classes = {f"{sigil}exg.{item['mnemonic']}": item["cppClassName"] for item in in_source_order(records, base)}
        index.append((f"{kind}s", ", ".join(link(name, f"{kind.lower()}-") for name in classes)))
        body.append(f"## {kind}s")
        for name, cpp_class in classes.items():
            body += [f"### {kind} `{name}`", sections[cpp_class]]

    dialect = textwrap.dedent(records["Exg_Dialect"]["description"]).strip()
    return page("# The exg dialect", dialect, OPS_INTRODUCTION, table(("Family", "Members"), index), *body)


def option_row(option: Record) -> tuple[str, str, str]:
    default = option["defaultValue"].strip('"')
    if "::" in default:
        # Users write the enumerator `Enum::SomeName` as `some-name`.
        default = "-".join(re.findall("[A-Z][a-z]*", default.rpartition("::")[2])).lower()
    shown = {"": "none", "UINT64_MAX": "no limit"}.get(default, f"`{default}`")
    suffix = "=A,B" if "ListOption" in option["!superclasses"] else ""
    return f"`{option['argument']}{suffix}`", shown, option["description"]


def passes_page(tablegen: TableGen) -> str:
    index, body = [], []
    for folder, heading in (("Transforms", "Transformations"), ("Conversion", "Conversions")):
        source = SOURCES / folder / "Passes.td"
        records, sections = tablegen.records(source), tablegen.sections("-gen-pass-doc", source)
        body.append(f"## {heading}")
        for item in in_source_order(records, "PassBase"):
            name = item["argument"]
            options = [option_row(records[option["def"]]) for option in item["options"]]
            index.append((link(name), item["summary"]))
            body += [f"### `{name}`", sections[name], table(("Option", "Default", "Meaning"), options)]
    return page("# Passes", PASSES_INTRODUCTION, table(("Pass", "Summary"), index), *body)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="write nothing; fail, with a diff, if a page is stale")
    parser.add_argument("--llvm-bin", type=Path, help="the folder of mlir-tblgen and llvm-tblgen (default: from PATH)")
    parser.add_argument("--include", help="MLIR's include folders, joined by ';' (default: next to --llvm-bin)")
    arguments = parser.parse_args()

    bin_dir = arguments.llvm_bin
    if not bin_dir:
        tool = shutil.which("mlir-tblgen-22") or shutil.which("mlir-tblgen")
        if not tool:
            parser.error("mlir-tblgen is not on PATH; give --llvm-bin")
        bin_dir = Path(tool).resolve().parent
    includes = arguments.include.split(";") if arguments.include else [bin_dir.parent / "include"]
    tablegen = TableGen(bin_dir, [Path(folder) for folder in includes])

    stale = False
    for name, write in (("docs/reference/ops.md", ops_page), ("docs/reference/passes.md", passes_page)):
        text = add_folders_to_links(write(tablegen))
        if not arguments.check:
            (ROOT / name).write_text(text, encoding="utf-8")
        elif (old := (ROOT / name).read_text(encoding="utf-8")) != text:
            sys.stderr.writelines(difflib.unified_diff(old.splitlines(True), text.splitlines(True), name, "generated"))
            print(f"{name} is stale; run tools/docs/generate_reference.py", file=sys.stderr)
            stale = True
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
