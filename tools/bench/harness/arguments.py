"""Types of command-line arguments."""

import argparse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def thread_counts(text: str) -> list[int]:
    return [positive(part) for part in text.split(",")]
