"""The passes that restructure graphs change no value."""

import numpy as np
import pytest
from fuzzer.evaluator import evaluate, inputs_of
from fuzzer.generate import generate
from fuzzer.ir import Settings
from fuzzer.printer import to_mlir
from support.mlir import DTYPES
from support.runner import transform

PASSES = ["--exg-inline=max-growth=100000", "--exg-outline=min-ops=2", "--exg-lift-captures", "--canonicalize"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("flag", PASSES)
def test_pass_keeps_the_values_of_a_random_program(backend, flag, seed):
    program = generate(1000 + 100 * PASSES.index(flag) + seed, Settings(calls=2))
    text = transform(to_mlir(program), "--exg-import", flag)
    backend.check(text, inputs_of(program), evaluate(program), "--repeat=2")


# type, start, predicate, bound, step. With sgt and sge the bound is on the left.
COUNTED = [
    ("i32", 0, "slt", 7, 1),
    ("i32", -5, "slt", 12, 4),
    ("i32", 0, "slt", 12, 4),
    ("i32", 0, "sle", 12, 4),
    ("i32", 3, "sgt", 11, 3),
    ("i32", 3, "sge", 12, 3),
    ("i32", 9, "slt", 2, 2),
    ("i32", 5, "sle", 5, 100),
    ("i8", -128, "slt", 127, 1),
    ("i8", -128, "sle", 126, 1),
    ("i8", 101, "slt", 127, 10),  # This and the next wrap around until they hit 127.
    ("i8", 100, "sle", 126, 7),
    ("i32", 2**31 - 4, "slt", 2**31 - 1, 1),
    ("i64", 2**63 - 10, "slt", 2**63 - 1, 3),
    ("i64", 2**63 - 4, "sle", 2**63 - 2, 1),
    ("i64", -(2**63), "slt", 2**62, 2**62),
    ("i64", -(2**63), "slt", -(2**63), 1),
]


def counted_loop(k, element, start, predicate, bound, step):
    """Gives %count{k} and %hash{k}. A start or bound of None is an argument."""
    constants = {"start": start, "bound": bound, "step": step}
    lines = [f"%{name}{k} = arith.constant {n} : {element}" for name, n in constants.items() if n is not None]
    sides = f"%i, %bound{k}" if predicate in ("slt", "sle") else f"%bound{k}, %i"
    return f"""
      {" ".join(lines)}
      %count{k}, %hash{k} = exg.while (%i = %start{k}, %h = %step{k}) : {element}, {element} {{
        %more = arith.cmpi {predicate}, {sides} : {element}
        exg.condition(%more) %i, %h : {element}, {element}
      }} do (%i, %h) {{
        %three = arith.constant 3 : {element}
        %scaled = arith.muli %h, %three : {element}
        %mixed = arith.addi %scaled, %i : {element}
        %next = arith.addi %i, %step{k} : {element}
        exg.yield %next, %mixed : {element}, {element}
      }}
    """


def count(element, start, predicate, bound, step):
    i, h, step = (DTYPES[element](n) for n in (start, step, step))
    with np.errstate(over="ignore"):
        while i <= bound if predicate in ("sle", "sge") else i < bound:
            i, h = i + step, h * 3 + i
    return [i, h]


def counted_program(loops, given):
    """Returns a program of the loops and its inputs. `given` names which of start and bound are arguments."""
    arguments, inputs, body, names, types = [], [], "", [], []
    for k, (element, start, predicate, bound, step) in enumerate(loops):
        limits = {"start": start, "bound": bound}
        for name in given:
            arguments.append(f"%{name}{k}: {element}")
            inputs.append(DTYPES[element](limits[name]))
            limits[name] = None
        body += counted_loop(k, element, limits["start"], predicate, limits["bound"], step)
        names += [f"%count{k}", f"%hash{k}"]
        types += [element] * 2
    arguments, names, types = map(", ".join, (arguments, names, types))
    return f"exg.graph @main({arguments}) -> ({types}) {{\n{body}exg.return {names} : {types}\n}}", inputs


@pytest.mark.parametrize("given", [[], ["start"], ["start", "bound"]], ids=["constant", "start", "both"])
def test_counted_while_loops(backend, given):
    program, inputs = counted_program(COUNTED, given)
    expected = [value for loop in COUNTED for value in count(*loop)]
    canonical = transform(program, "--exg-import", "--canonicalize")
    assert "exg.for" in canonical
    for text in (program, canonical):
        backend.check(text, inputs, expected)


@pytest.mark.parametrize("loop", [("i8", 120, "sle", 127, 1), ("i8", 120, "slt", 127, 2)], ids=["inclusive", "even"])
def test_counter_that_never_passes_its_bound(backend, loop):
    program, inputs = counted_program([loop], ["start"])
    backend.run(transform(program, "--canonicalize"), inputs, "--max-iterations=1000").expect_unpredictable()


NAMED = """
  !T = tensor<3x3xi32>
  exg.graph @main(%x: !T loc("x"), %w: !T loc("w"), %n: index loc("n")) -> !T {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %square = exg.elementwise mul %x, %x : !T, !T -> !T loc("square")
    %hidden = exg.matmul %square, %w : !T, !T -> !T loc("hidden")
    %looped = exg.for %i = %c0 to %n step %c1 carry (%t = %hidden) : !T {
      %next = arith.addi %t, %square : !T
      exg.yield %next : !T
    } loc("looped")
    %r = exg.elementwise sub %looped, %x : !T, !T -> !T loc("r")
    exg.return %r : !T
  }"""


@pytest.mark.parametrize(
    ("sources", "targets", "further"),
    [("x,w,n", "r", ""), ("square,w", "hidden", ""), ("n,hidden,square", "looped,hidden", ""), ("looped", "r", "x")],
)
def test_extracted_graph(backend, draw, sources, targets, further):
    """The values that are cut at are fresh ones, so a graph that computed them again would differ."""
    arguments = [*sources.split(","), *further.split()]
    values = {name: np.int64(3) if name == "n" else draw.any((3, 3), "i32") for name in arguments}
    rules = {
        "square": lambda: value("x") * value("x"),
        "hidden": lambda: value("square") @ value("w"),
        "looped": lambda: value("hidden") + int(value("n")) * value("square"),
        "r": lambda: value("looped") - value("x"),
    }

    def value(name):
        return values[name] if name in values else rules[name]()

    text = transform(NAMED, f"--exg-extract-graph=from={sources} to={targets} name=part")
    backend.check(text, list(values.values()), list(map(value, targets.split(","))), "--entry=part")
