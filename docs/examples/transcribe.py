#!/usr/bin/env python3
"""Transcribes a recording with Whisper-tiny. One compiled call runs the encoder, and the decoder until the text ends.

    pip install '.[onnx]' transformers
    docs/examples/transcribe.py speech.wav

The two models (150 MB) come from huggingface.co. Each 30 s of the recording are transcribed by themselves.
"""

from __future__ import annotations

import argparse
import json
import wave
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import exg
import numpy as np
from exg import Value, ops

REPOSITORY = "Xenova/whisper-tiny"
RATE, WINDOW = 16000, 30 * 16000
FEATURES = (1, 80, 3000)
LAYERS, HEADS, HEAD_SIZE = 4, 6, 64
# The decoder's inputs. It attends to the tokens so far, whose caches grow, and to the recording, whose caches do not.
PASTS = [
    f"past_key_values.{layer}.{source}.{part}"
    for layer in range(LAYERS)
    for source in ("decoder", "encoder")
    for part in ("key", "value")
]
GROWING = [name for name in PASTS if ".decoder." in name]
# The tokens so far, and the growing caches.
State: TypeAlias = tuple[Value, dict[str, Value]]


def build(encoder: str, decoder: str, config: Mapping[str, Any], language: str) -> exg.Module:
    """The entry point takes a spectrogram, and returns the likeliest token at each step."""
    start = [config["decoder_start_token_id"], config["lang_to_id"][f"<|{language}|>"]]
    start += [config["task_to_id"]["transcribe"], config["no_timestamps_token_id"]]
    end, longest = int(config["eos_token_id"]), int(config["max_length"])
    builder = exg.Builder()

    def choose(logits: Value, banned: list[int]) -> Value:
        is_banned = np.isin(np.arange(int(logits.shape[-1])), banned)
        return ops.where(is_banned, -np.inf, logits[0, -1]).argmax()[None]

    @builder.graph(exg.tensor(FEATURES, np.float32))
    def transcribe(features: Value) -> Value:
        sound, *_ = builder.call(encoder, features)

        def decode(tokens: Any, caches: Mapping[str, Any], has_past: bool) -> tuple[Value, dict[str, Value]]:
            # The flag is a constant, so only one branch of the model is imported.
            logits, *present = builder.call(decoder, tokens, sound, use_cache_branch=[has_past], **caches)
            return logits, dict(zip(PASTS, present, strict=False))

        logits, caches = decode([start], dict.fromkeys(PASTS, np.zeros((1, HEADS, 0, HEAD_SIZE))), has_past=False)
        first = choose(logits, config["suppress_tokens"] + config["begin_suppress_tokens"])

        def goes_on(state: State) -> Value:
            tokens, _ = state
            return (tokens[-1] != end) & (len(start) + tokens.size < longest)

        def step(state: State) -> State:
            tokens, grown = state
            logits, present = decode(tokens[-1, None, None], caches | grown, has_past=True)
            tokens = ops.concatenate([tokens, choose(logits, config["suppress_tokens"])])
            return tokens, {name: present[name] for name in GROWING}

        last: State = ops.while_loop(goes_on, step, (first, {name: caches[name] for name in GROWING}))
        return last[0]

    return builder.module()


def read_wav(path: Path) -> np.ndarray:
    """Returns one channel at Whisper's rate, or raises ValueError."""
    try:
        with path.open("rb") as stream, wave.open(stream) as file:
            channels, width, rate, frames, *_ = file.getparams()
            contents = file.readframes(frames)
    except (EOFError, wave.Error):
        raise ValueError(f"{path} is no .wav file of integer samples") from None
    if width != 2 or not contents:
        raise ValueError(f"{path} must have samples of 16 bits, but has {frames} of {8 * width}")
    samples = np.frombuffer(contents, np.int16).reshape(-1, channels).mean(1) / 32768
    times = np.arange(0, samples.size, rate / RATE)
    return np.asarray(np.interp(times, np.arange(samples.size), samples))


def main(argv: Sequence[str] | None = None) -> None:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer
    from transformers import WhisperFeatureExtractor

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", type=Path, help="a .wav file with samples of 16 bits")
    parser.add_argument("--language", default="en", help="the one that is spoken; default: %(default)s")
    args = parser.parse_args(argv)
    try:
        samples = read_wav(args.recording)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    config = json.loads(Path(hf_hub_download(REPOSITORY, "generation_config.json")).read_bytes())
    if f"<|{args.language}|>" not in config["lang_to_id"]:
        parser.error(f"Whisper knows no language {args.language!r}; give a code such as en or de")

    encoder = hf_hub_download(REPOSITORY, "onnx/encoder_model.onnx")
    decoder = hf_hub_download(REPOSITORY, "onnx/decoder_model_merged.onnx")
    program = exg.compile(build(encoder, decoder, config, args.language))
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    to_spectrogram = WhisperFeatureExtractor()
    for start in range(0, samples.size, WINDOW):
        (tokens,) = program(to_spectrogram(samples[start : start + WINDOW], sampling_rate=RATE).input_features)
        print(tokenizer.decode(tokens.tolist()).strip())


if __name__ == "__main__":
    main()
