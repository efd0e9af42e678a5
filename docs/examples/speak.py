#!/usr/bin/env python3
"""Speaks a sentence with a Piper voice, and writes a .wav file.

    pip install '.[onnx]' huggingface_hub
    docs/examples/speak.py --output=hello.wav "həlˈoʊ wˈɜːld."

The sentence is given as phonemes, in the International Phonetic Alphabet as eSpeak NG writes it. The model predicts
how long each one lasts, so the size of its output depends on data. The voice (64 MB) comes from huggingface.co.
"""
# ruff: noqa: RUF001, RUF002 (phonetic symbols resemble other characters)

from __future__ import annotations

import argparse
import json
import unicodedata
import wave
from collections.abc import Mapping, Sequence
from pathlib import Path

import exg
import numpy as np

REPOSITORY = "rhasspy/piper-voices"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
# "A compiler translates a program ahead of time."
SENTENCE = "ɐ kəmpˈaɪlɚ tɹænslˈeɪts ɐ pɹˈoʊɡɹæm ɐhˈɛd ʌv tˈaɪm."
START, GAP, END = "^", "_", "$"


def download_voice() -> Path:
    from huggingface_hub import hf_hub_download

    hf_hub_download(REPOSITORY, f"{VOICE}.json")
    return Path(hf_hub_download(REPOSITORY, VOICE))


def encode(phonemes: str, ids: Mapping[str, Sequence[int]]) -> list[int]:
    """Returns the model's input, or raises ValueError."""
    # To Piper, a diacritic is a phoneme of its own.
    phonemes = unicodedata.normalize("NFD", " ".join(phonemes.split()))
    if not phonemes:
        raise ValueError("there are no phonemes to speak")
    if unknown := [symbol for symbol in dict.fromkeys(phonemes) if symbol not in ids]:
        listed = ", ".join(f"{symbol!r} (U+{ord(symbol):04X})" for symbol in unknown)
        raise ValueError(f"the voice has no phoneme {listed}; write the sentence in IPA, as in {SENTENCE!r}")
    return [number for symbol in GAP.join(START + phonemes + END) for number in ids[symbol]]


def write_wav(path: Path, samples: np.ndarray, rate: int) -> None:
    with path.open("wb") as stream, wave.open(stream, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(rate)
        file.writeframes(np.rint(samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("phonemes", nargs="?", default=SENTENCE, help="default: %(default)s")
    parser.add_argument("--output", type=Path, default=Path("speech.wav"), help="default: %(default)s")
    parser.add_argument("--voice", type=Path, help="another voice's .onnx file, which has its .onnx.json beside it")
    args = parser.parse_args(argv)

    voice = args.voice or download_voice()
    try:
        config = json.loads(Path(f"{voice}.json").read_bytes())
        ids = encode(args.phonemes, config["phoneme_id_map"])
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if config["num_speakers"] > 1:
        parser.error(f"{voice} has {config['num_speakers']} speakers; choose a voice that has one")
    scales = [config["inference"][name] for name in ("noise_scale", "length_scale", "noise_w")]

    program = exg.compile(voice)
    (samples,) = program(np.array([ids]), np.array([len(ids)]), np.array(scales, np.float32))

    rate = config["audio"]["sample_rate"]
    try:
        write_wav(args.output, samples, rate)
    except OSError as error:
        parser.error(str(error))
    print(f"wrote {samples.size / rate:.1f} s of speech to {args.output}")


if __name__ == "__main__":
    main()
