"""The modules to export, in families. Names must be unique, since they name the folders of the exports."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import torch
import torchvision
from torch import Tensor, nn, randint, randn
from torch.nn import functional as F

from pytorch.case import BFLOAT, HALF, Case, Function, case

Cases = Iterator[Case]
_FAMILIES: list[Callable[[], Cases]] = []


def all_cases() -> Cases:
    for cases in _FAMILIES:
        torch.manual_seed(0)
        yield from cases()


def family(cases: Callable[[], Cases]) -> Callable[[], Cases]:
    _FAMILIES.append(cases)
    return cases


def each(function: Callable[..., Any], option: str, values: list[Any], **options: Any) -> Callable[..., list[Any]]:
    """Returns a function that has a result for each value of an option."""
    return lambda *inputs: [function(*inputs, **{option: value}, **options) for value in values]


def trained(module: nn.Module, *inputs: Tensor) -> nn.Module:
    """Moves the scales and biases away from 1 and 0, and gives the batch norms the statistics of these inputs."""
    with torch.no_grad():
        for parameter in module.parameters():
            if parameter.ndim == 1 or not parameter.any():
                parameter += 0.1 * torch.randn_like(parameter)
        torch.optim.swa_utils.update_bn(inputs, module)
    return module


def with_infinity(x: Tensor) -> Tensor:
    x.view(-1)[x.numel() // 2 + 2] = torch.inf
    return x


@family
def convolutions() -> Cases:
    line, image, volume = randn(2, 4, 17), randn(2, 4, 9, 11), randn(1, 4, 5, 6, 7)
    yield case("conv1d", nn.Conv1d(4, 6, 5, stride=2, padding=3, dilation=2), line)
    yield case("conv1d_same_even", nn.Conv1d(4, 6, 4, padding="same"), line)
    yield case("conv2d", nn.Conv2d(4, 6, 3, padding=1), image)
    yield case("conv2d_wide", nn.Conv2d(64, 64, 3, padding=1), randn(1, 64, 28, 28))
    yield case("conv2d_uneven", nn.Conv2d(4, 6, (2, 3), (2, 1), (0, 2), (1, 2), bias=False), image)
    yield case("conv2d_same_dilated", nn.Conv2d(4, 6, (2, 3), padding="same", dilation=3), image)
    yield case("conv2d_grouped", nn.Conv2d(4, 6, 3, groups=2), image)
    yield case("conv2d_depthwise", nn.Conv2d(4, 8, 5, 2, 2, groups=4), image)
    yield case("conv2d_circular", nn.Conv2d(4, 6, 3, padding=2, padding_mode="circular"), image)
    yield case("conv2d_weight_norm", nn.utils.parametrizations.weight_norm(nn.Conv2d(4, 6, 3)), image)
    yield case("conv3d", nn.Conv3d(4, 2, (1, 2, 3), (1, 2, 1), 1), volume)
    yield case("conv_transpose1d", nn.ConvTranspose1d(4, 3, 16, 8, 4), line)
    yield case("conv_transpose1d_gaps", nn.ConvTranspose1d(4, 3, 2, 5, output_padding=3), line)
    yield case("conv_transpose2d", nn.ConvTranspose2d(4, 6, 4, 2, 1), image)
    yield case("conv_transpose2d_odd", nn.ConvTranspose2d(4, 6, 3, 2, 1, output_padding=1), image)
    yield case("conv_transpose2d_dilated", nn.ConvTranspose2d(4, 6, 3, (2, 3), 2, dilation=2, groups=2), image)
    yield case("conv_transpose2d_unstrided", nn.ConvTranspose2d(4, 4, 3, groups=4, bias=False), image)
    yield case("conv_transpose2d_infinity", nn.ConvTranspose2d(4, 2, 3, 2), with_infinity(randn(1, 4, 5, 5)))
    yield case("conv_transpose2d_given_filters", partial(F.conv_transpose2d, stride=2), image, randn(4, 2, 3, 3))
    yield case("conv_transpose3d", nn.ConvTranspose3d(4, 2, (2, 3, 3), 2, (0, 1, 0)), volume)
    yield case("unfold", nn.Unfold((2, 3), dilation=2, padding=1, stride=2), image)
    yield case("fold", nn.Fold((6, 7), (2, 3), padding=1, stride=2), randn(2, 12, 16))
    yield case("pixel_shuffle", lambda x: (F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 3)), randn(2, 8, 6, 9))


@family
def pools() -> Cases:
    line, image, volume = randn(2, 3, 14), randn(2, 3, 9, 11), randn(1, 2, 5, 6, 7)
    windows = {"2": (2, 2, 0), "3_padded": (3, 2, 1), "4_padded": (4, 3, 1), "2_sparse": (2, 3, 1)}
    for (name, window), ceil in product(windows.items(), (False, True)):
        options = dict(zip(("kernel_size", "stride", "padding"), window, strict=True), ceil_mode=ceil)
        suffix = f"{name}_ceil" if ceil else name
        yield case(f"avg_pool2d_{suffix}", each(F.avg_pool2d, "count_include_pad", [True, False], **options), image)
        yield case(f"max_pool2d_{suffix}", each(F.max_pool2d, "dilation", [1, 2], **options), image)
    yield case("avg_pool1d_ceil", nn.AvgPool1d(3, 2, 1, ceil_mode=True), line)
    yield case("avg_pool3d_ceil", nn.AvgPool3d(2, ceil_mode=True), volume)
    yield case("avg_pool2d_divisor", nn.AvgPool2d(2, divisor_override=3), image)
    yield case("max_pool1d_indices", nn.MaxPool1d(3, 2, 1, return_indices=True), line)
    yield case("max_pool2d_indices", nn.MaxPool2d(3, 2, 1, return_indices=True, ceil_mode=True), image.round())
    yield case("max_pool3d", nn.MaxPool3d((2, 3, 2), ceil_mode=True), volume)
    yield case("max_unpool2d", lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2), randn(2, 3, 6, 8))
    yield case("lp_pool1d", nn.LPPool1d(2, 3, 2), line)
    yield case("lp_pool2d_ceil", nn.LPPool2d(2, 2, ceil_mode=True), image)
    yield case("adaptive_avg_pool1d", nn.AdaptiveAvgPool1d(7), line)
    yield case("adaptive_avg_pool2d_global", nn.AdaptiveAvgPool2d(1), image)
    yield case("adaptive_avg_pool2d_uneven", nn.AdaptiveAvgPool2d((4, 3)), image)
    yield case("adaptive_avg_pool3d", nn.AdaptiveAvgPool3d((1, 3, 7)), volume)
    yield case("adaptive_max_pool2d", nn.AdaptiveMaxPool2d((3, 1)), image)


@family
def interpolation() -> Cases:
    line, image, volume = randn(1, 2, 120), randn(1, 2, 30, 21), randn(1, 2, 5, 6, 7)
    factors = {
        "shrink": [1 / 3, 1 / 6, 1 / 7, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 2 / 3, 0.7, 0.75, 0.8, 0.9],
        "grow": [1.1, 1.2, 1.25, 4 / 3, 1.5, 1.6, 5 / 3, 1.7, 2.0, 2.4, 2.5, 3.0, 7.0],
    }
    for (name, scales), mode in product(factors.items(), ("nearest", "nearest-exact", "linear")):
        yield case(f"interpolate1d_{mode}_{name}", each(F.interpolate, "scale_factor", scales, mode=mode), line)
    sizes = [(10, 7), (17, 29), (1, 5), (45, 63), (44, 18)]
    modes: dict[str, dict[str, Any]] = {
        "nearest": {"mode": "nearest"},
        "nearest-exact": {"mode": "nearest-exact"},
        "bilinear": {"mode": "bilinear"},
        "bilinear_corners": {"mode": "bilinear", "align_corners": True},
        "bilinear_antialias": {"mode": "bilinear", "antialias": True},
        "bicubic": {"mode": "bicubic"},
        "bicubic_corners": {"mode": "bicubic", "align_corners": True},
        "bicubic_antialias": {"mode": "bicubic", "antialias": True},
    }
    for name, options in modes.items():
        by_scale = each(F.interpolate, "scale_factor", [1 / 3, 0.5, 0.7, 1.5, 2.0], **options)
        yield case(f"interpolate2d_{name}_sizes", each(F.interpolate, "size", sizes, **options), image)
        yield case(f"interpolate2d_{name}_scales", by_scale, image)
    for mode in ("nearest", "bilinear"):
        yield case(f"interpolate2d_{mode}_same_size", nn.Upsample(scale_factor=1.03, mode=mode), image)
    yield case("interpolate1d_rounded", each(F.interpolate, "scale_factor", [0.21, 0.36, 0.72]), randn(1, 2, 300))
    yield case("interpolate2d_area", partial(F.interpolate, size=(10, 7), mode="area"), image)
    yield case("interpolate2d_recomputed", nn.Upsample(scale_factor=0.7, recompute_scale_factor=True), image)
    yield case("interpolate2d_bytes", nn.Upsample(scale_factor=1.5), randint(256, (1, 3, 8, 6), dtype=torch.uint8))
    yield case("interpolate3d_nearest", nn.Upsample(scale_factor=(2, 1 / 3, 1.5)), volume)
    yield case("interpolate3d_trilinear", nn.Upsample((7, 4, 9), mode="trilinear"), volume)


@family
def sampling() -> Cases:
    image, grid = randn(2, 3, 6, 7), 1.2 * randn(2, 9, 8, 2)
    for mode, padding in product(("nearest", "bilinear", "bicubic"), ("zeros", "border", "reflection")):
        sample = each(F.grid_sample, "align_corners", [False, True], mode=mode, padding_mode=padding)
        yield case(f"grid_sample_{mode}_{padding}", sample, image, grid)
    yield case("grid_sample3d", F.grid_sample, randn(1, 2, 4, 5, 6), randn(1, 3, 4, 5, 3), opset=20)
    yield case("affine_grid", lambda x, m: F.grid_sample(x, F.affine_grid(m, [2, 3, 5, 4])), image, randn(2, 2, 3))
    boxes = torch.tensor([[0, 0.5, 1, 5, 4.5], [1, 2, 0, 6.5, 5], [1, -1, 3, 2, 8]])
    yield case("roi_align", torchvision.ops.RoIAlign((2, 3), 0.9, 2), image, boxes)
    yield case("roi_align_adaptive", torchvision.ops.RoIAlign(2, 1.0, -1, aligned=True), image, boxes)
    for mode in ("constant", "reflect", "replicate", "circular"):
        yield case(f"pad_{mode}", each(F.pad, "pad", [(1, 2, 3, 0), (2, 2, 1, 1)], mode=mode), image)
    yield case("pad_negative", partial(F.pad, pad=(-1, 2, 1, -2), value=1.5), image)
    yield case("pad_reflect3d", nn.ReflectionPad3d((1, 2, 0, 1, 2, 2)), randn(1, 2, 4, 5, 6))


@family
def normalizations() -> Cases:
    line, image = 3 + randn(4, 6, 10), 3 + randn(3, 6, 5, 7)
    layers = {
        "batch_norm1d": (nn.BatchNorm1d(6), line),
        "batch_norm2d": (nn.BatchNorm2d(6, eps=1e-2), image),
        "batch_norm2d_untracked": (nn.BatchNorm2d(6, track_running_stats=False), image),
        "instance_norm1d": (nn.InstanceNorm1d(6), line),
        "instance_norm2d": (nn.InstanceNorm2d(6, affine=True), image),
        "group_norm": (nn.GroupNorm(3, 6), image),
        "layer_norm": (nn.LayerNorm(10), line),
        "layer_norm_plain": (nn.LayerNorm((5, 7), elementwise_affine=False), image),
        "rms_norm": (nn.RMSNorm(10), line),
        "local_response_norm": (nn.LocalResponseNorm(4, alpha=0.5), image),
    }
    for name, (layer, x) in layers.items():
        yield case(name, trained(layer, x), x)
    yield case("normalize", each(F.normalize, "p", [1, 2, 3]), image)
    yield case("cosine_similarity", nn.CosineSimilarity(), line, randn(4, 6, 10))
    yield case("distances", lambda x, y: (F.pairwise_distance(x, y), torch.cdist(x, y)), randn(5, 4), randn(5, 4))


@family
def activations() -> Cases:
    x = torch.cat([3 * randn(2, 4, 14), torch.tensor([0.0, -0.5, 30, -30]).expand(2, 4, 4)], -1)
    layers = [
        *(nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.2), nn.PReLU(4), nn.RReLU(), nn.Threshold(0.5, -2.0), nn.GLU()),
        *(nn.ELU(0.7), nn.CELU(1.5), nn.SELU(), nn.GELU(), nn.SiLU(), nn.Mish(), nn.Softplus(2, 5), nn.Softsign()),
        *(nn.Sigmoid(), nn.LogSigmoid(), nn.Tanh(), nn.Hardsigmoid(), nn.Hardswish(), nn.Hardtanh(-2, 0.5)),
        *(nn.Hardshrink(), nn.Softshrink(), nn.Tanhshrink(), nn.Softmax(1), nn.Softmin(-1), nn.LogSoftmax(0)),
    ]
    for layer in layers:
        yield case(f"activation_{type(layer).__name__.lower()}", layer, x)
    yield case("activation_gelu_tanh", nn.GELU("tanh"), x)


@family
def arithmetic() -> Cases:
    x, y, whole, divisors = 3 * randn(4, 9), randn(4, 9), randint(-50, 50, (4, 9)), torch.tensor([[3], [-4], [7], [-1]])

    def divisions(a: Tensor, b: Tensor) -> list[Tensor]:
        return [a / b, a // b, a % b, a.fmod(b), a.div(b, rounding_mode="trunc")]

    yield case("division_floats", divisions, x, y)
    yield case("division_integers", divisions, whole, divisors)
    yield case("rounding", lambda x: [x.round(), x.floor(), x.ceil(), x.sign(), x.int()], (2 * x).round() / 2)
    yield case("powers", lambda x, y: [x**2, x**-1, x.abs() ** y, 2**y, x.abs().rsqrt(), x.abs() ** 0.5], x, y)
    yield case("logarithms", lambda x: [x.log(), x.log2(), x.log10(), x.log1p(), x.exp(), x.erf()], x)
    yield case("trigonometry", lambda x, y: [x.sin(), x.cos(), y.tan(), y.asin(), x.atan(), x.atan2(y)], x, y)
    yield case("clamps", lambda x, y: [x.clamp(-1, 2), x.clamp(min=y), x.minimum(y), x.lerp(y, 0.3)], x, y)
    yield case("logic", lambda x, y: [(x > y) & (x <= 1), (x != y) ^ (y < 0), ~(x >= 0) | (y == 0)], x, y)
    yield case("non_finite", lambda x: [x.isnan(), x.isinf(), x.isfinite(), x.nan_to_num(1, 2, 3)], x.round().log())
    yield case("bytes", lambda x: [x + x, x // 3, x > 128, x.float() / 255], randint(256, (20,), dtype=torch.uint8))


@family
def reductions() -> Cases:
    x, ties = randn(3, 5, 7), randint(4, (3, 5, 7)).float()
    yield case("sums", lambda x: [x.sum(), x.sum((0, 2)), x.mean(1, keepdim=True), x.prod(-1)], x)
    yield case("extremes", lambda x: [x.max(), x.amin((0, 1)), *x.max(1), *x.min(-1, keepdim=True)], ties)
    yield case("argmax", lambda x: [x.argmax(), x.argmax(1), x.argmin(0, keepdim=True)], ties)
    yield case("variances", lambda x: [x.var(1), x.std((0, 2), unbiased=False), *torch.var_mean(x)], x)
    yield case("norms", lambda x: [x.norm(), x.norm(1, 1), torch.linalg.vector_norm(x, torch.inf, -1)], x)
    yield case("logsumexp", lambda x: x.logsumexp((1, 2)), 100 * x)
    yield case("any_all", lambda x: [(x > 1).any(1), (x > -1).all(-1), (x > 0).sum(0)], x)
    yield case("cumsum", lambda x: [x.cumsum(1), x.long().cumsum(-1)], x)
    yield case("cumsum_bool", lambda x: (x > 0).cumsum(-1), x)
    yield case("topk", lambda x: [*x.topk(3), *x.topk(2, 1, largest=False)], x)
    yield case("sort", lambda x: [*x.sort(), x.argsort(0, descending=True)], randn(4, 300))
    labels, weights = torch.tensor([1, 4, -100, 0]), torch.rand(5)
    entropy = each(F.cross_entropy, "reduction", ["mean", "none"], weight=weights)
    yield case("cross_entropy", entropy, randn(4, 5), labels)
    yield case("losses", lambda x, y: [F.mse_loss(x, y), F.l1_loss(x, y), F.kl_div(x, y + 1, reduction="sum")], x, ties)
    yield case("binary_cross_entropy", nn.BCEWithLogitsLoss(), 3 * x, ties / 3)


@family
def products() -> Cases:
    yield case("linear", nn.Sequential(nn.Linear(7, 9), nn.Dropout(), nn.Linear(9, 2, bias=False)), randn(2, 3, 7))
    yield case("bilinear", nn.Bilinear(3, 4, 5), randn(6, 3), randn(6, 4))
    yield case("matmul", lambda x, y, v: [x @ y, x @ v, v @ y, v @ v], randn(2, 1, 3, 4), randn(5, 4, 2), randn(4))
    yield case("addmm", partial(torch.addmm, beta=0.5, alpha=-2.0), randn(5), randn(3, 4), randn(4, 5))
    yield case("baddbmm", partial(torch.baddbmm, alpha=0.3), randn(2, 3, 5), randn(2, 3, 4), randn(2, 4, 5))
    yield case("determinant", torch.linalg.det, randn(3, 4, 4))
    equations = {
        "heads": ("bqhd,bkhd->bhqk", (2, 5, 3, 4), (2, 6, 3, 4)),
        "outer": ("i,j->ij", (5,), (6,)),
        "diagonal": ("bii->bi", (2, 4, 4)),
        "ellipsis": ("...ij,...jk", (2, 1, 3, 4), (5, 4, 2)),
        "chain": ("ij,kl,jk->il", (60, 60), (60, 60), (60, 60)),
    }
    for name, (equation, *shapes) in equations.items():
        yield case(f"einsum_{name}", partial(torch.einsum, str(equation)), *map(randn, shapes))


@family
def spectra() -> Cases:
    def stft(x: Tensor, **options: Any) -> Tensor:
        return torch.stft(x, return_complex=False, **options)

    def power(x: Tensor) -> Tensor:
        return torch.stft(x, 400, 160, window=window, return_complex=True).abs() ** 2

    window = torch.hann_window(400)
    yield case("stft", partial(stft, n_fft=64, hop_length=16, window=torch.hann_window(64)), randn(2, 300))
    yield case("stft_unbatched", partial(stft, n_fft=30, center=False, normalized=True), randn(100))
    yield case("stft_short_window", partial(stft, n_fft=32, win_length=20, onesided=False), randn(1, 100))
    yield case("stft_power", power, randn(1, 4000))
    yield case("rfft", lambda x: torch.view_as_real(torch.fft.rfft(x, norm="ortho")), randn(3, 100))
    yield case("fft_filter", lambda x: torch.fft.irfft(torch.fft.rfft(x)[:, :9], 48), randn(3, 48))


@family
def recurrences() -> Cases:
    x, state = randn(5, 3, 4), randn(4, 3, 6)
    for kind in (nn.RNN, nn.GRU, nn.LSTM):
        name = kind.__name__.lower()
        yield case(name, kind(4, 6), x)
        yield case(f"{name}_batch_first", kind(4, 6, bias=False, batch_first=True), x)
    yield case("rnn_relu", nn.RNN(4, 6, 2, nonlinearity="relu"), x)
    yield case("gru_stacked", nn.GRU(4, 6, 2, bidirectional=True), x, state)
    stacked = Function(lambda lstm, x, h, c: lstm(x, (h, c)), nn.LSTM(4, 6, 2, bidirectional=True))
    yield case("lstm_stacked", stacked, x, state, randn(4, 3, 6))
    yield case("lstm_projected", nn.LSTM(4, 6, proj_size=2), x)
    yield case("lstm_cell", nn.LSTMCell(4, 6), x[0])
    yield case("gru_cell", nn.GRUCell(4, 6), x[0], state[0])


@family
def attention() -> Cases:
    attend = F.scaled_dot_product_attention
    q, k, v = randn(2, 4, 5, 8), randn(2, 4, 7, 8), randn(2, 4, 7, 6)
    x, memory, is_padding = randn(2, 5, 16), randn(2, 7, 16), torch.arange(7) >= torch.tensor([[7], [4]])
    yield case("attention", partial(attend, scale=0.2), q, k, v)
    yield case("attention_causal", partial(attend, is_causal=True), q, k, v)
    yield case("attention_bias", attend, q, k, v, randn(4, 5, 7))
    yield case("attention_mask", attend, q, k, v, ~is_padding[:, None, None])
    yield case("attention_grouped", partial(attend, enable_gqa=True), q, k[:, :2], v[:, :2])
    yield case("attention_opset23", partial(attend, is_causal=True), q, k, v, opset=23)
    heads = Function(lambda layer, x, m, p: layer(x, m, m, p), nn.MultiheadAttention(16, 4, batch_first=True))
    yield case("multihead_attention", heads, x, memory, is_padding)
    encoder = nn.TransformerEncoderLayer(16, 2, 32, activation="gelu", batch_first=True, norm_first=True)
    yield case("transformer_encoder", trained(encoder), x)
    yield case("transformer_decoder", trained(nn.TransformerDecoderLayer(16, 4, 32, batch_first=True)), x, memory)


@family
def indexing() -> Cases:
    x, rows, places = randn(4, 5, 6), torch.tensor([3, 0, -2]), torch.rand(4, 5, 6).argsort()[..., :3]
    tokens, updates = randint(10, (3, 4)), randn(4, 5, 3)

    def assign(x: Tensor, rows: Tensor) -> Tensor:
        y = x.clone()
        y[1:3, ::2] = 7
        y[rows] = 2 * x[:3]
        return y

    yield case("embedding", nn.Embedding(10, 6, padding_idx=0), tokens)
    yield case("embedding_bag_mean", nn.EmbeddingBag(10, 6), tokens)
    yield case("embedding_bag_offsets", nn.EmbeddingBag(10, 6, mode="sum"), tokens.flatten(), torch.tensor([0, 5, 7]))
    yield case("one_hot", partial(F.one_hot, num_classes=12), tokens)
    yield case("slices", lambda x: [x[1], x[:, -2:], x[..., 1::2], x[None, 2:9, -1], x.narrow(2, 1, 3)], x)
    yield case("index_arrays", lambda x, i: [x[i], x[:, i, i], x[i, :, i], x[i[:, None], i]], x, rows)
    yield case("index_select", lambda x, i: x.index_select(1, i), x, rows.abs())
    yield case("index_assign", assign, x, rows)
    yield case("index_accumulate", lambda x, i: x.index_put((i,), x[:3], accumulate=True), x, torch.tensor([1, 0, 1]))
    yield case("gather", lambda x, i: x.gather(2, i), x, places)
    yield case("scatter", lambda x, i, y: [x.scatter(2, i, y), x.scatter_add(2, i // 2, y)], x, places, updates)
    yield case("scatter_reduce", lambda x, i, y: x.scatter_reduce(2, i // 2, y, "amax"), x, places, updates)
    yield case("masked_fill", lambda x: [x.masked_fill(x > 0, -torch.inf), torch.where(x > 1, x, 0.5)], x)
    yield case("masked_select", lambda x: x[x > 0], x)
    yield case("triangles", lambda x: [x.tril(), x.triu(2), x.tril(-1)], with_infinity(randn(2, 5, 6)))
    yield case("diagonal", lambda x: x.diagonal(1, 1, 2), x)
    yield case("flip_roll", lambda x: [x.flip(0, 2), x.roll((1, -2), (1, 2))], x)
    yield case("repeat", lambda x: [x.repeat(2, 1, 2), x.repeat_interleave(2, 1), x[:, :1].expand(-1, 3, -1)], x)
    yield case("split", lambda x: [*x.chunk(2, 1), *x.split([1, 5], 2), *x.unbind()], x)
    yield case("join", lambda x: [torch.cat([x, -x], 1), torch.stack([x, -x], -1), x.permute(2, 0, 1).flatten(1)], x)
    yield case("sliding_windows", lambda x: x.unfold(2, 3, 2), x)
    yield case("ranges", lambda x: x + torch.arange(x.shape[2]) * torch.linspace(0, 1, 5)[:, None] + torch.eye(5, 6), x)


@family
def old_opsets() -> Cases:
    """Before an operator came to ONNX, PyTorch spelled it out."""
    image, x = randn(2, 4, 9, 11), randn(2, 5, 16)
    layers = {
        "avg_pool": (nn.AvgPool2d(3, 2, 1, ceil_mode=True), image),
        "nearest": (nn.Upsample(scale_factor=(1 / 3, 1.7)), image),
        "bilinear": (nn.Upsample(scale_factor=2, mode="bilinear"), image),
        "norms": (nn.Sequential(nn.GroupNorm(2, 4), nn.Hardswish(), nn.LayerNorm(11), nn.Softmax(1)), image),
        "lstm": (nn.LSTM(16, 4, bidirectional=True), x),
        "mlp": (nn.Sequential(nn.Linear(16, 8), nn.GELU(), nn.Mish(), nn.Hardtanh(), nn.ZeroPad1d(1)), x),
    }
    for (name, (layer, input)), opset in product(layers.items(), (9, 11, 13)):
        yield case(f"opset{opset}_{name}", layer, input, opset=opset)


@family
def half_precision() -> Cases:
    def spelled_out_rms_norm(x: Tensor) -> Tensor:
        return (x.float() * (x.float().pow(2).mean(-1, keepdim=True) + 1e-6).rsqrt()).half()

    x, image = randn(2, 6, 64), randn(1, 4, 12, 12)
    outliers = x.index_fill(2, torch.tensor(7), 700)
    layers = {
        "mlp": (nn.Sequential(nn.Linear(64, 256), nn.GELU(), nn.Linear(256, 8)), x),
        "conv": (nn.Sequential(nn.Conv2d(4, 8, 3), nn.BatchNorm2d(8), nn.SiLU(), nn.AvgPool2d(2)), image),
        "conv_transpose": (nn.ConvTranspose2d(4, 2, 3, 2), image),
        "layer_norm": (nn.LayerNorm(64), outliers),
        "group_norm": (nn.GroupNorm(2, 6), outliers),
        "rms_norm": (Function(spelled_out_rms_norm), outliers),
        "softmax": (nn.Softmax(-1), randn(2, 5000)),
        "mean": (Function(torch.mean), 100 + randn(300, 300)),
        "interpolate": (nn.Upsample(scale_factor=1.5, mode="bilinear"), image),
        "lstm": (nn.LSTM(64, 8), x),
        "transformer": (nn.TransformerEncoderLayer(64, 4, 64, batch_first=True), x),
    }
    for name, (layer, input) in layers.items():
        yield case(f"float16_{name}", trained(layer, input).half(), input.half(), tolerance=HALF)
    # NumPy has no bfloat16 of its own, so the module converts.
    mlp = nn.Sequential(nn.Linear(64, 256), nn.LayerNorm(256), nn.SiLU(), nn.Linear(256, 8)).bfloat16()
    yield case("bfloat16_mlp", Function(lambda mlp, x: mlp(x.bfloat16()).float(), mlp), x, tolerance=BFLOAT)


@family
def networks() -> Cases:
    models, images = torchvision.models, randn(8, 3, 64, 64)
    stages = [models.convnext.CNBlockConfig(8, 16, 1), models.convnext.CNBlockConfig(16, None, 1)]
    nets = {
        "resnet10": models.ResNet(models.resnet.BasicBlock, [1, 1, 1, 1], num_classes=10),
        "squeezenet": models.squeezenet1_1(num_classes=10),
        "mobilenet_v3": models.mobilenet_v3_small(num_classes=10),
        "shufflenet": models.shufflenet_v2_x0_5(num_classes=10),
        "convnext": models.ConvNeXt(stages, layer_scale=0.5, num_classes=10),
        "vision_transformer": models.VisionTransformer(64, 16, 2, 2, 32, 64, num_classes=10),
        "swin_transformer": models.SwinTransformer([4, 4], 16, [2, 1], [2, 2], [4, 4], num_classes=10),
    }
    for name, net in nets.items():
        yield case(name, trained(net, images), images[:1])
