"""The signatures of ONNX Runtime's own operators, which the onnx package lacks.

They are those of ONNX Runtime 1.32. Each has only a version 1, to which releases add inputs and attributes, so a
signature also names what its translation refuses.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import onnx
from onnx.defs import OpSchema

from ._problems import Unsupported
from ._tensors import Item, Tensor

DOMAIN = "com.microsoft"

# The default of an attribute, or its type if it has none.
_Attribute: TypeAlias = int | float | str | type

_ATTRIBUTE_TYPES = {int: OpSchema.AttrType.INT, float: OpSchema.AttrType.FLOAT, list: OpSchema.AttrType.INTS}
_FLOATS = ["tensor(float16)", "tensor(bfloat16)", "tensor(float)", "tensor(double)"]
_INTEGERS = ["tensor(int32)", "tensor(int64)"]
_BYTES = ["tensor(int8)", "tensor(uint8)", "tensor(float8e4m3fn)"]
# Parameters of one letter have one element type. T is that of those that name none.
_TYPES = {"T": _FLOATS, "U": _FLOATS, "V": _FLOATS, "C": _FLOATS + _BYTES, "M": _INTEGERS, "P": _INTEGERS}


def _define(name: str, inputs: str, outputs: str, *, domain: str = DOMAIN, **attributes: _Attribute) -> OpSchema:
    """A parameter is written `name` or `name:TYPE`, and ends in `?` if it is optional."""
    takes, gives = ([_to_parameter(word) for word in text.split()] for text in (inputs, outputs))
    letters = sorted({parameter.type_str for parameter in takes + gives})
    return OpSchema(
        name,
        domain,
        1,
        inputs=takes,
        outputs=gives,
        type_constraints=[(letter, _TYPES[letter], "") for letter in letters],
        attributes=[_to_attribute(*item) for item in attributes.items()],
    )


def _to_parameter(word: str) -> OpSchema.FormalParameter:
    name, _, letter = word.removesuffix("?").partition(":")
    options = OpSchema.FormalParameterOption
    option = options.Optional if word.endswith("?") else options.Single
    return OpSchema.FormalParameter(name, letter or "T", param_option=option)


def _to_attribute(name: str, default: _Attribute) -> OpSchema.Attribute:
    if isinstance(default, type):
        return OpSchema.Attribute(name, _ATTRIBUTE_TYPES[default], required=False)
    return OpSchema.Attribute(name, onnx.helper.make_attribute(name, default))


_SKIP_OUTPUTS = "output mean:U? inv_std_var:U? input_skip_bias_sum?"
_DEFINED = [
    _define(
        "Attention",
        "input weights bias? mask_index:M? past? attention_bias? past_sequence_length:M?",
        "output present?",
        num_heads=int,
        qkv_hidden_sizes=list,
        scale=0.0,
        unidirectional=0,
        mask_filter_value=-10000.0,
        do_rotary=0,
        rotary_embedding_dim=0,
        past_present_share_buffer=0,
    ),
    _define("BiasGelu", "A B", "C"),
    _define("FastGelu", "X bias?", "Y"),
    _define("FusedMatMul", "A B", "Y", alpha=1.0, transA=0, transB=0, transBatchA=0, transBatchB=0),
    _define("Gelu", "X", "Y"),
    _define(
        "GroupQueryAttention",
        """query key? value? past_key:C? past_value:C? seqlens_k:M total_sequence_length:M cos_cache? sin_cache?
        position_ids:P? attention_bias? head_sink? k_scale:U? v_scale:U? q_norm_weight? k_norm_weight?
        query_seqlens:M?""",
        "output present_key:C? present_value:C? output_qk?",
        num_heads=int,
        kv_num_heads=int,
        scale=0.0,
        causal=1,
        local_window_size=-1,
        sliding_window_cache=0,
        softcap=0.0,
        smooth_softmax=-1,
        do_rotary=0,
        rotary_interleaved=0,
        qk_output=0,
        qk_norm_epsilon=1e-6,
        q_norm_epsilon=float,
        k_norm_epsilon=float,
        k_quant_type="NONE",
        v_quant_type="NONE",
        kv_cache_bit_width=0,
    ),
    _define(
        "MultiHeadAttention",
        """query key? value? bias? key_padding_mask:M? attention_bias? past_key? past_value? past_sequence_length:M?
        cache_indirection:M?""",
        "output present_key? present_value? qk?",
        num_heads=int,
        scale=0.0,
        unidirectional=0,
        mask_filter_value=-10000.0,
    ),
    _define("QuickGelu", "X", "Y", alpha=1.702),
    _define(
        "RotaryEmbedding",
        "input position_ids:M cos_cache sin_cache",
        "output",
        num_heads=0,
        rotary_embedding_dim=0,
        interleaved=0,
        is_packed_batching=0,
        scale=1.0,
    ),
    _define(
        "SimplifiedLayerNormalization",
        "X scale:V",
        "Y:V inv_std_var:U?",
        domain="",
        axis=-1,
        epsilon=1e-5,
        stash_type=1,
    ),
    _define("SkipLayerNormalization", "input skip gamma beta? bias?", _SKIP_OUTPUTS, epsilon=1e-12),
    _define("SkipSimplifiedLayerNormalization", "input skip gamma bias?", _SKIP_OUTPUTS, epsilon=1e-12),
]
# By domain and name.
SCHEMAS: Mapping[tuple[str, str], OpSchema] = {(schema.domain, schema.name): schema for schema in _DEFINED}


def find_schema(domain: str, op_type: str) -> OpSchema | None:
    """ONNX Runtime knows these whatever opsets a model imports, and its optimizer relies on that."""
    if (domain, op_type) == ("", "LayerNormalization"):
        # ONNX adopted it in this opset.
        return onnx.defs.get_schema(op_type, 17)
    return SCHEMAS.get((domain, op_type))


def check_types(schema: OpSchema, items: Sequence[Item | None]) -> None:
    """ONNX's checker does not know these operators, so nothing else has kept floats from standing for lengths."""
    for parameter, item in zip(schema.inputs, items, strict=False):
        if isinstance(item, Tensor):
            name = onnx.TensorProto.DataType.Name(onnx.helper.np_dtype_to_tensor_dtype(item.dtype)).lower()
            if f"tensor({name})" not in _TYPES[parameter.type_str]:
                raise Unsupported(f"the input {parameter.name!r} cannot have the element type {item.dtype}")
