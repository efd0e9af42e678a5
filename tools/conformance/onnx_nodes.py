#!/usr/bin/env python3
"""Runs the node tests of the onnx package through exg.onnx.backend, and counts the outcomes.

onnx_nodes.json pins the outcomes on a CPU: it counts the tests that pass, and names all others. The exit status is 1 if
a test has another outcome. After a change that is meant to alter one, run this with --pin.

With --open, all dimensions of the inputs are symbolic, and the outcomes must be the same.

Some tests expect the very numbers that NumPy's generator draws. Those are run many times, and checked by their
distribution instead.
"""

import argparse
import copy
import json
import multiprocessing
import re
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import exg
import numpy as np
import onnx
from exg.onnx import backend
from onnx.backend.test.case.test_case import TestCase
from onnx.backend.test.loader import load_model_tests
from onnx.backend.test.runner import Runner

OUTCOMES = ("pass", "refused", "wrong", "crashed")
TIMEOUT_SECONDS = 120
DRAWS = 2000
# How many standard deviations a count may lie from its mean.
DEVIATIONS = 5
PINS = Path(__file__).with_suffix(".json")


def read_pins() -> tuple[int, dict[str, str]]:
    """Returns the number of tests that pass, and the outcome of each other test."""
    pins = json.loads(PINS.read_text(encoding="utf-8"))
    return pins["pass"], {name: outcome for outcome in ("refused", "wrong") for name in pins[outcome]}


def write_pins(outcomes: Mapping[str, str]) -> None:
    names = {outcome: sorted(name for name in outcomes if outcomes[name] == outcome) for outcome in OUTCOMES}
    pins = {"pass": len(names["pass"]), "wrong": names["wrong"], "refused": names["refused"]}
    PINS.write_text(json.dumps(pins, indent=2) + "\n", encoding="utf-8")


def load_cases(filters: Sequence[str]) -> list[TestCase]:
    """Returns the tests that use one of these operators, or whose name matches one of these patterns."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        cases = load_model_tests(kind="node")

    def matches(case: TestCase, text: str) -> bool:
        assert case.model is not None
        return any(node.op_type == text for node in case.model.graph.node) or bool(re.search(text, case.name))

    return [case for case in cases if not filters or any(matches(case, text) for text in filters)]


def with_open_sizes(case: TestCase, *, named: bool = False) -> TestCase:
    """Makes each dimension of the inputs a size of its own or, if `named`, one that all of its size share."""
    model = copy.deepcopy(case.model)
    assert model is not None
    for input in model.graph.input:
        for size in input.type.tensor_type.shape.dim:
            size.dim_param = f"n{size.dim_value}" if named and size.HasField("dim_value") else ""
    return replace(case, model=model)


def to_arrays(values: Sequence[Any]) -> list[Any]:
    return [onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value for value in values]


def find_odds(case: TestCase, inputs: Sequence[Any]) -> tuple[Any, list[Any]] | None:
    """For a test that draws: how likely each element is not to be 0, and what it then is in each output."""
    if case.name.startswith("test_bernoulli"):
        # ONNX's function for the operator tests `uniform > p`, which holds with the opposite odds.
        return 1 - inputs[0] if case.name.endswith("_expanded") else inputs[0], [1]
    if case.name.startswith("test_training_dropout") and (ratio := inputs[1]):
        return 1 - ratio, [inputs[0] / (1 - ratio), True]
    return None


def assert_distribution(draws: Sequence[Sequence[Any]], expected: Sequence[Any], odds: Any, values: list[Any]) -> None:
    outputs = [np.stack(output) for output in zip(*draws, strict=True)]
    is_hit = outputs[0] != 0
    for output, example, value in zip(outputs, expected, values[: len(expected)], strict=True):
        assert (output.shape[1:], output.dtype) == (example.shape, example.dtype), "an output has the wrong type"
        np.testing.assert_allclose(output, np.where(is_hit, value, 0), rtol=1e-6)
    deviation = np.sqrt(len(draws) * odds * (1 - odds))
    is_likely = abs(is_hit.sum(0) - len(draws) * odds) <= DEVIATIONS * deviation
    assert is_likely.all(), f"the frequencies are {is_hit.mean(0)}, but should be near {odds}"


def run_case(case: TestCase, target: str) -> tuple[str, str]:
    """Returns the outcome and its details."""
    assert case.model is not None and case.data_sets is not None
    try:
        prepared = backend.prepare(case.model, target=target, threads=1)
        for data_set in case.data_sets:
            inputs, expected = map(to_arrays, data_set)
            odds = find_odds(case, inputs)
            draws = [prepared.run(inputs) for _ in range(DRAWS if odds else 1)]
            try:
                if odds:
                    assert_distribution(draws, expected, *odds)
                else:
                    Runner.assert_similar_outputs(expected, draws[0], case.rtol, case.atol)
            except AssertionError as error:
                return "wrong", str(error)
    except exg.CompileError as error:
        # Any other is the compiler's complaint about what the importer made.
        return "refused" if str(error).startswith("cannot import") else "crashed", str(error)
    except Exception:
        return "crashed", traceback.format_exc()
    return "pass", ""


def run_cases(cases: Sequence[TestCase], target: str) -> Iterator[tuple[str, str]]:
    """Runs the tests in a child process, and replaces it when one kills it or hangs."""

    def work(first: int, pipe: Connection) -> None:
        for case in cases[first:]:
            pipe.send(run_case(case, target))

    done = 0
    while done < len(cases):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=work, args=(done, sender), daemon=True)
        child.start()
        sender.close()
        try:
            while done < len(cases):
                done += 1
                if not receiver.poll(TIMEOUT_SECONDS):
                    raise TimeoutError
                yield receiver.recv()
        except (EOFError, TimeoutError) as error:
            yield "crashed", "the process died" if isinstance(error, EOFError) else "the test took too long"
        finally:
            child.kill()
            child.join()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("filters", nargs="*", help="an operator, such as Conv, or a pattern for the names of tests")
    parser.add_argument("--skip", metavar="PATTERN", help="leaves out the tests whose name matches")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--open", action="store_true", help="makes all dimensions of the inputs symbolic")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="gives the reason for each test that does not pass"
    )
    parser.add_argument("--pin", action="store_true", help=f"rewrites {PINS.name}, unless a test crashes")
    arguments = parser.parse_args()
    if arguments.pin and (arguments.filters or arguments.skip or arguments.open or arguments.target != "cpu"):
        parser.error("--pin needs all tests as they are, on the CPU")
    cases = [
        case for case in load_cases(arguments.filters) if not (arguments.skip and re.search(arguments.skip, case.name))
    ]
    if arguments.open:
        cases = [with_open_sizes(case) for case in cases]
    _, pins = read_pins()
    outcomes, changes = {}, 0
    for case, (outcome, details) in zip(cases, run_cases(cases, arguments.target), strict=True):
        outcomes[case.name] = outcome
        if outcome != (pinned := pins.get(case.name, "pass")):
            changes += 1
            print(f"{outcome}, but pinned as {pinned}: {case.name}: {details.strip()}", flush=True)
        elif arguments.verbose and outcome != "pass":
            print(f"{outcome}: {case.name}: {details.strip()}", flush=True)
    counts = Counter(outcomes.values())
    print(", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES), f"of {len(cases)}; {changes} changed")
    if arguments.pin and not counts["crashed"]:
        write_pins(outcomes)
        return 0
    return 1 if changes else 0


if __name__ == "__main__":
    sys.exit(main())
