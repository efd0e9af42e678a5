"""Libraries with open sizes, as C programs call them."""

import re

import exg
import numpy as np
import pytest
from exg import ops
from support.deploy import RPATH, STRICT, compile_model, run, run_c
from support.needs import need
from support.runner import REPOSITORY

EXAMPLES = REPOSITORY / "docs" / "examples"
CALLER = """#include "model.h"
#include <stdio.h>
#include <stdlib.h>

static void call(int64_t length, int64_t rows, int64_t width) {
  ExgContext context = {0};
  exg_sizes_main_t sizes;
  float scores[] = {0, 0, 0, 0}, table[] = {1, 2, 3, 4, 5, 6, 7, 8}, mean[] = {-1, -1};
  if (exg_sizes_main(&context, length, rows, width, &sizes) != ExgStatusValid) {
    // The entry point refuses it too, before it looks at a buffer.
    int status = exg_entry_main(&context, NULL, NULL, exg_constants, length, rows, width, NULL, NULL, NULL);
    printf("%d %s\\n", status, context.failure);
    return;
  }
  void *arena = sizes.arena_bytes ? aligned_alloc(EXG_ALIGNMENT, (sizes.arena_bytes + 63) / 64 * 64) : NULL;
  int status = exg_entry_main(&context, arena, NULL, exg_constants, length, rows, width, scores, table, mean);
  printf("%d [%d] %g %g\\n", status, (int)sizes.out_mean_shape[0], mean[0], mean[1]);
  free(arena);
}

int main(void) {
  call(4, 4, 2), call(1, 1, 1), call(0, 0, 2), call(2, 2, 0);
  call(3, 4, 2), call(-1, -1, 2), call(1 << 30, 1 << 30, 1 << 30);
}
"""


@pytest.mark.parametrize(("suffix", "flags"), [(".o", []), (".so", []), (".o", ["--bound=length:4,rows:4,width:2"])])
def test_one_library_takes_every_size_and_refuses_the_rest(tmp_path, suffix, flags):
    library = compile_model(EXAMPLES / "lengths.mlir", tmp_path / f"model{suffix}", *flags)
    *valid, differing, negative, huge = run_c(tmp_path, CALLER, library)
    assert valid == ["0 [2] 4 5", "0 [1] 1 -1", "0 [2] 0 0", "0 [0] -1 -1"]
    assert re.fullmatch(r"1 .*lengths.mlir:6:\d+: .* length = 3 must be rows = 4", differing)
    assert re.match(r"1 .* length = -1 must be from 0", negative)
    assert re.match(r"1 .* = 1073741824", huge)
    assert ("EXG_ARENA_BYTES_MAIN" in (tmp_path / "model.h").read_text()) == bool(flags)


def test_a_shared_library_has_a_soname(tmp_path):
    library = compile_model(EXAMPLES / "lengths.mlir", tmp_path / "libmodel.so")
    assert "Library soname: [libmodel.so]" in run("readelf", "--dynamic", library).stdout.decode()


def test_names_stay_names_in_the_header_and_text_in_messages(tmp_path):
    model = r"""func.func @main(%a: tensor<?xf32> {exg.dims = ["%s%n */ {}"]} loc("int"),
                                %b: tensor<?xf32> {exg.dims = ["a.b\0A#error"]} loc("int"),
                                %c: tensor<?xf32> {exg.dims = ["a_b__error"]} loc("*/"))
        -> (tensor<?xf32> {exg.name = "arena_bytes"}, tensor<?xf32> {exg.name = "arena_bytes"}) {
      %sum = arith.addf %a, %b : tensor<?xf32>
      return %sum, %c : tensor<?xf32>, tensor<?xf32>
    }"""
    caller = """#include "model.h"
    #include <stdio.h>
    int main(void) {
      ExgContext context = {0};
      exg_sizes_main_t sizes;
      exg_sizes_main(&context, 1, 2, 3, &sizes);
      puts(context.failure);
    }"""
    message = "\n".join(run_c(tmp_path, caller, compile_model(model, tmp_path / "model.o")))
    assert "%s%n */ () = 1" in message
    assert "a.b\n#error = 2" in message


def test_the_example_embeds_three_lengths_in_one_static_arena(tmp_path):
    """A small encoder with the names of MiniLM stands in for it."""
    need("valgrind")
    table = np.random.default_rng(0).standard_normal((16000, 8), np.float32)
    builder, tokens = exg.Builder(), exg.tensor(("batch_size", "sequence_length"), np.int64)

    @builder.graph(tokens, tokens, tokens)
    def main(input_ids, attention_mask, token_type_ids):
        x = ops.asarray(table)[input_ids * attention_mask + token_type_ids]
        return ops.layer_norm(x + ops.attention(x, x, x))

    text = re.sub(
        r"\) -> \(?(tensor<\?x\?x8xf32>)\)? \{",
        r') -> (\1 {exg.name = "last_hidden_state"}) {',
        str(builder.module()),
        count=1,
    )
    # Valgrind lacks AVX-512.
    flags = ["--cpu=generic", "--bound=batch_size:1,sequence_length:128"]
    library = compile_model(text, tmp_path / "minilm.so", *flags)
    run("cc", "-std=c11", *STRICT, f"-I{tmp_path}", EXAMPLES / "embed.c", library, RPATH, "-o", tmp_path / "embed")
    lines = run("valgrind", "--quiet", "--error-exitcode=99", tmp_path / "embed").stdout.decode().splitlines()

    reference = exg.compile(builder.module(), "interp")
    sentences = re.findall(r"\{(101, [\d, ]+)\}", (EXAMPLES / "embed.c").read_text())
    assert len(sentences) == 3
    for line, sentence in zip(lines, sentences, strict=True):
        ids = np.array([sentence.split(",")]).astype(np.int64)
        (states,) = reference(ids, np.ones_like(ids), np.zeros_like(ids))
        np.testing.assert_allclose(np.array(line.split()[2:], float), states[0].mean(0)[:4], atol=1e-4)
