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

_Type: TypeAlias = OpSchema.AttrType
# The default of an attribute, or its type if it has none.
_Attribute: TypeAlias = int | float | str | _Type

_FLOATS = "float16 bfloat16 float double"
# Parameters of one letter have one element type, of these. T is that of those that name none.
_TYPES = {
    **dict.fromkeys("TUV", _FLOATS),
    **dict.fromkeys("MP", "int32 int64"),
    **dict.fromkeys("QRS", "int8 uint8"),
    "A": "int8 uint8 float",
    "B": "bool",
    "C": f"{_FLOATS} int8 uint8 float8e4m3fn",
    "D": "int4 uint4 int8 uint8 int16 uint16 int32",
    "F": "float",
    "G": "int4 uint4 uint8",
    "I": "int32",
    "N": "uint8",
    "Z": f"{_FLOATS} uint8",
}


def _define(name: str, inputs: str, outputs: str, *, domain: str = DOMAIN, **attributes: _Attribute) -> OpSchema:
    """A parameter is written `name` or `name:TYPE`, and ends in `?` if it is optional, or in `*` if it repeats."""
    takes, gives = ([_to_parameter(word) for word in text.split()] for text in (inputs, outputs))
    letters = sorted({parameter.type_str for parameter in takes + gives})
    return OpSchema(
        name,
        domain,
        1,
        inputs=takes,
        outputs=gives,
        type_constraints=[(letter, [f"tensor({type})" for type in _TYPES[letter].split()], "") for letter in letters],
        attributes=[_to_attribute(*item) for item in attributes.items()],
    )


def _to_parameter(word: str) -> OpSchema.FormalParameter:
    name, _, letter = word.rstrip("?*").partition(":")
    options = OpSchema.FormalParameterOption
    option = {"?": options.Optional, "*": options.Variadic}.get(word[-1], options.Single)
    return OpSchema.FormalParameter(name, letter or "T", param_option=option, is_homogeneous=word[-1] != "*")


def _to_attribute(name: str, default: _Attribute) -> OpSchema.Attribute:
    if isinstance(default, _Type):
        return OpSchema.Attribute(name, default, required=False)
    return OpSchema.Attribute(name, onnx.helper.make_attribute(name, default))


_SKIP_OUTPUTS = "output mean:U? inv_std_var:U? input_skip_bias_sum?"
_FOR_TRANSFORMERS = [
    _define(
        "Attention",
        "input weights bias? mask_index:M? past? attention_bias? past_sequence_length:M?",
        "output present?",
        num_heads=_Type.INT,
        qkv_hidden_sizes=_Type.INTS,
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
        num_heads=_Type.INT,
        kv_num_heads=_Type.INT,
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
        q_norm_epsilon=_Type.FLOAT,
        k_norm_epsilon=_Type.FLOAT,
        k_quant_type="NONE",
        v_quant_type="NONE",
        kv_cache_bit_width=0,
    ),
    _define(
        "MultiHeadAttention",
        """query key? value? bias? key_padding_mask:M? attention_bias? past_key? past_value? past_sequence_length:M?
        cache_indirection:M?""",
        "output present_key? present_value? qk?",
        num_heads=_Type.INT,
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
_UNARY = "X:Q X_scale:F X_zero_point:Q? Y_scale:F Y_zero_point:Q?"
_BINARY = "A:Q A_scale:F A_zero_point:Q? B:Q B_scale:F B_zero_point:Q? C_scale:F C_zero_point:Q?"
_QUANTIZED = [
    _define("DequantizeLinear", "x:D x_scale x_zero_point:D?", "y", axis=1),
    _define(
        "DynamicQuantizeLSTM",
        """X:F W:Q R:Q B:F? sequence_lens:I? initial_h:F? initial_c:F? P:F? W_scale:F W_zero_point:Q R_scale:F
        R_zero_point:Q""",
        "Y:F? Y_h:F? Y_c:F?",
        hidden_size=_Type.INT,
        direction="forward",
        input_forget=0,
        clip=_Type.FLOAT,
        activations=_Type.STRINGS,
        activation_alpha=_Type.FLOATS,
        activation_beta=_Type.FLOATS,
    ),
    _define("DynamicQuantizeMatMul", "A:F B:Q b_scale:F b_zero_point:Q? bias:F?", "Y:F"),
    _define(
        "GatherBlockQuantized",
        "data:G indices:M scales zero_points:G?",
        "output",
        bits=4,
        block_size=128,
        gather_axis=0,
        quantize_axis=1,
    ),
    _define("MatMulIntegerToFloat", "A:Q B:R a_scale b_scale a_zero_point:Q? b_zero_point:R? bias?", "Y"),
    _define(
        "MatMulNBits",
        "A B:N scales zero_points:Z? g_idx:I? bias?",
        "Y",
        K=_Type.INT,
        N=_Type.INT,
        bits=4,
        block_size=_Type.INT,
        accuracy_level=0,
        weight_prepacked=0,
    ),
    _define(
        "QGemm",
        "A:Q a_scale:F a_zero_point:Q B:R b_scale:F b_zero_point:R C:I? y_scale:F? y_zero_point:S?",
        "Y:A",
        alpha=1.0,
        transA=0,
        transB=0,
    ),
    _define("QLinearAdd", _BINARY, "C:Q"),
    _define(
        "QLinearAveragePool",
        _UNARY,
        "Y:Q",
        kernel_shape=_Type.INTS,
        strides=_Type.INTS,
        pads=_Type.INTS,
        auto_pad="NOTSET",
        ceil_mode=0,
        count_include_pad=0,
        channels_last=0,
    ),
    _define("QLinearConcat", "Y_scale:F Y_zero_point:Q inputs:A*", "Y:Q", axis=_Type.INT),
    _define("QLinearGlobalAveragePool", _UNARY, "Y:Q", channels_last=0),
    _define("QLinearLeakyRelu", _UNARY, "Y:Q", alpha=0.01),
    _define("QLinearMul", _BINARY, "C:Q"),
    _define("QLinearSigmoid", _UNARY, "Y:Q"),
    _define("QLinearSoftmax", _UNARY, "Y:Q", axis=-1, opset=_Type.INT),
    _define(
        "QLinearWhere",
        "condition:B X:Q x_scale:F x_zero_point:Q Y:Q y_scale:F y_zero_point:Q z_scale:F z_zero_point:Q",
        "Z:Q",
    ),
    _define("QuantizeLinear", "x y_scale y_zero_point:D?", "y:D", axis=1),
]
# By domain and name.
SCHEMAS: Mapping[tuple[str, str], OpSchema] = {
    (schema.domain, schema.name): schema for schema in _FOR_TRANSFORMERS + _QUANTIZED
}


def find_schema(domain: str, op_type: str) -> OpSchema | None:
    """ONNX Runtime knows these whatever opsets a model imports, and its optimizer relies on that."""
    if (domain, op_type) == ("", "LayerNormalization"):
        # ONNX adopted it in this opset.
        return onnx.defs.get_schema(op_type, 17)
    return SCHEMAS.get((domain, op_type))


def check_types(schema: OpSchema, items: Sequence[Item | None]) -> None:
    """ONNX's checker does not know these operators, so nothing else has kept floats from standing for lengths."""
    for position, item in enumerate(items):
        if isinstance(item, Tensor):
            parameter = schema.inputs[min(position, len(schema.inputs) - 1)]
            name = onnx.TensorProto.DataType.Name(onnx.helper.np_dtype_to_tensor_dtype(item.dtype)).lower()
            if name not in _TYPES[parameter.type_str].split():
                raise Unsupported(f"the input {parameter.name!r} cannot have the element type {item.dtype}")
