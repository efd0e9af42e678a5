"""Nodes that no output needs, and nodes in any order."""

import random

import exg
import numpy as np
import pytest
from onnx_text import parse, refusal, run

FUNCTION = """
<domain: "my", opset_import: ["" : 20, "my" : 1]> Both (x) => (known, unknown) {
  unknown = my.Unknown(x)
  known = Neg(x)
}"""
UNREAD = {
    "cast": "y = Neg(x)  text = Cast<to = 8>(x)",
    "chain": "u = my.Unknown(x)  y = Neg(x)  v = Unique(u)",
    "cycle": "y = Neg(x)  u = Neg(v)  v = Neg(u)",
    "function": "y, u = my.Both(x)",
    "branch": """u = my.Unknown(x)  y, z = If(c) <
        then_branch = a () => (p, u) { p = Neg(x) }, else_branch = b () => (q, r) { q = Neg(x)  r = Unique(x) }>""",
    "loop": """y, u = Loop(one, "", x) <body = b (i, go, v) => (go, w, r) { w = Neg(v)  r = my.Unknown(v) }>""",
    "scan": """u, y = Scan(x) <num_scan_inputs = 1, body = b (v) => (r, w) { w = Neg(v)  r = my.Unknown(v) }>""",
}


@pytest.mark.parametrize("size", ["2", "N"])
@pytest.mark.parametrize("place", UNREAD)
def test_what_nothing_reads_is_ignored(place, size):
    text = f"g (float[{size}] x, bool c) => (y) <int64 one = {{1}}> {{ {UNREAD[place]} }}"
    assert run(text + FUNCTION, [1, 2], True) == [[-1, -2]]


def test_a_function_is_refused_only_where_its_output_is_read():
    text = "g (float[2] x) => (y, w) { y, u = my.Both(x)  v, w = my.Both(x) }"
    assert "my.Unknown 'Both/unknown'" in refusal(text + FUNCTION)


@pytest.mark.parametrize("trips", ["ten", "n", '""'])
def test_a_loop_may_end_early_if_nothing_reads_its_rows(trips):
    text = f"""g (float x, int64 n) => (y) <int64 ten = {{10}}, bool yes = {{1}}, float top = {{20}}> {{
      y, rows = Loop({trips}, yes, x) <body = b (int64 i, bool c, float v) => (more, w, row) {{
        w = Add(v, v)
        row = Identity(w)
        more = Less(w, top)
      }}>
      unread = Neg(rows)
    }}"""
    assert run(text, 3, 10) == [24]


@pytest.mark.parametrize("seed", range(5))
def test_nodes_in_any_order(seed):
    model = parse("""g (float[2] x, bool c) => (y) {
      a = Neg(x)
      b = Mul(a, a)
      d = If(c) <then_branch = t () => (r) { r = Add(p, a)  p = Add(b, b) }, else_branch = e () => (b) {}>
      f = my.Twice(d)
      y = Sub(f, a)
    }
    <domain: "my", opset_import: ["" : 20]> Twice (x) => (y) { y = Add(t, t)  t = Identity(x) }""")
    nodes = random.Random(seed).sample(list(model.graph.node), len(model.graph.node))
    model.graph.CopyFrom(type(model.graph)(node=nodes, input=model.graph.input, output=model.graph.output))
    assert exg.compile(model, threads=1)([1, 2], True)[0].tolist() == [3, 14]


def test_a_cycle_through_a_branch():
    text = """g (bool c) => (y) {
      y = If(c) <then_branch = t () => (p) { p = Neg(z) }, else_branch = e () => (q) { q = Abs(z) }>
      z = Neg(y)
    }"""
    assert "a cycle of the nodes 'y', 'z'" in refusal(text)


def test_a_long_chain_in_reverse():
    nodes = " ".join(f"x{i + 1} = Identity(x{i})" for i in reversed(range(5000)))
    np.testing.assert_array_equal(run(f"g (float x0) => (x5000) {{ {nodes} }}", 7), [7])
