"""The text-to-speech models Piper and Kokoro, sentences for them, and how to compare what they say.

Kokoro makes a tone at the predicted pitch, and feeds the *phase* of its short-time Fourier transform to a network.
Where a frequency is absent, or the imaginary part is 0, rounding alone decides that phase, and so two correct engines
give different waveforms. Their spectrograms agree, but too loosely to show a small fault. So there is also a *smooth*
copy of the model, which reads the imaginary part in place of the phase, and whose waveform can be compared.
"""
# ruff: noqa: RUF001 (phonetic symbols resemble other characters)

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
from pretrained_models import Arrays, cached, download

PIPER = "rhasspy/piper-voices"
PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_SAMPLING_RATE = 24000

SENTENCES = [
    "həlˈoʊ.",
    "ðə kˈæt slˈiːps ɪnðə sˈʌn.",
    "ɐ kəmpˈaɪlɚ tɹænslˈeɪts ɐ pɹˈoʊɡɹæm ɐhˈɛd ʌv tˈaɪm, sˌoʊ ðæt ɹˈʌnɪŋ ɪt nˈiːdz nˈoʊ fˈɜːðɚ dᵻsˈɪʒənz.",
]

SPECTROGRAM_WINDOW, SPECTROGRAM_BANDS = 2048, 20
SILENCE = 1e-4  # of the mean power


def download_piper(path: Path) -> None:
    download(PIPER, PIPER_VOICE, path)


def download_kokoro(path: Path) -> None:
    download(KOKORO, "onnx/model.onnx", path)


def write_smooth_kokoro(path: Path) -> None:
    import onnx

    download_kokoro(path)
    model = onnx.load(path)
    nodes = {node.name.removeprefix("/decoder/decoder/generator/"): node for node in model.graph.node}
    # These begin and end the exporter's expansion of atan2.
    imaginary_part, phase = nodes["Div"].input[0], nodes["Where_1"]
    phase.CopyFrom(onnx.helper.make_node("Identity", [imaginary_part], phase.output, phase.name))
    onnx.save(model, path)


def piper_calls(folder: Path) -> list[Arrays]:
    """Returns a call for each of `SENTENCES`, then a slow one, and a padded batch. There is no noise."""
    config = cached(folder / "piper.onnx.json", lambda path: download(PIPER, f"{PIPER_VOICE}.json", path))
    ids = json.loads(config.read_bytes())["phoneme_id_map"]

    def call(*sentences: str, slowness: float = 1) -> Arrays:
        rows = [[n for symbol in "_".join(f"^{sentence}$") for n in ids[symbol]] for sentence in sentences]
        lengths = [len(row) for row in rows]
        return {
            "input": np.array([row + ids["_"] * (max(lengths) - len(row)) for row in rows], np.int64),
            "input_lengths": np.array(lengths, np.int64),
            "scales": np.array([0, slowness, 0], np.float32),
        }

    return [*map(call, SENTENCES), call(SENTENCES[1], slowness=1.5), call(*SENTENCES[:2])]


def kokoro_calls(folder: Path) -> list[Arrays]:
    """Returns a call for each of `SENTENCES`, then a slow one."""
    tokenizer = cached(folder / "kokoro-tokenizer.json", lambda path: download(KOKORO, "tokenizer.json", path))
    ids = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    # This stands in for a voice. Most seeds give samples in the hundreds; this one gives the loudness of speech.
    style = np.random.default_rng(8).normal(0, 0.2, (1, 256)).astype(np.float32)

    def call(sentence: str, speed: float = 1) -> Arrays:
        tokens = np.array([[ids[symbol] for symbol in f"${sentence}$"]], np.int64)
        return {"input_ids": tokens, "style": style, "speed": np.array([speed], np.float32)}

    return [*map(call, SENTENCES), call(SENTENCES[1], speed=0.75)]


def waveform_error(got: Arrays, want: Arrays) -> float:
    """Returns the relative norm of the error."""
    (ours,), (theirs,) = got.values(), want.values()
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def _mel_spectrogram(waveform: np.ndarray) -> np.ndarray:
    """Returns the power by frame and band."""
    frames = np.lib.stride_tricks.sliding_window_view(waveform.ravel(), SPECTROGRAM_WINDOW)[:: SPECTROGRAM_WINDOW // 4]
    power = np.abs(np.fft.rfft(frames * np.hanning(SPECTROGRAM_WINDOW))) ** 2
    hertz = np.geomspace(700, 700 + KOKORO_SAMPLING_RATE / 2, SPECTROGRAM_BANDS, endpoint=False) - 700
    return np.add.reduceat(power, (hertz / KOKORO_SAMPLING_RATE * SPECTROGRAM_WINDOW).astype(int), axis=1)


def spectrogram_error(got: Arrays, want: Arrays) -> float:
    """Returns the mean difference of the mel spectrograms, in decibels."""
    (ours,), (theirs,) = (map(_mel_spectrogram, outputs.values()) for outputs in (got, want))
    floor = SILENCE * theirs.mean()
    return float(np.abs(10 * np.log10((ours + floor) / (theirs + floor))).mean())
