module {
  module @arithmetic_ops {
    exg.graph @broadcasting(%arg0: tensor<2x1xf32>, %arg1: tensor<3xf32>) {
      %0 = exg.elementwise add %arg0, %arg1 : tensor<2x1xf32>, tensor<3xf32> -> tensor<2x3xf32>
      exg.return
    }
    exg.graph @dynamic(%arg0: tensor<?x3xf32>, %arg1: tensor<f32>) {
      %0 = exg.elementwise mul %arg0, %arg1 : tensor<?x3xf32>, tensor<f32> -> tensor<?x3xf32>
      exg.return
    }
    exg.graph @select(%arg0: tensor<2x1xi1>, %arg1: tensor<3xi8>, %arg2: tensor<i8>) {
      %0 = exg.elementwise select %arg0, %arg1, %arg2 : tensor<2x1xi1>, tensor<3xi8>, tensor<i8> -> tensor<2x3xi8>
      exg.return
    }
    exg.graph @cast(%arg0: tensor<4xi32>) {
      %0 = exg.cast %arg0 : tensor<4xi32> -> tensor<4xbf16>
      exg.return
    }
    exg.graph @reduce_keep_dims(%arg0: tensor<2x3x4xf32>) {
      %0 = exg.reduce sum %arg0 axes [2, 0] keep_dims : tensor<2x3x4xf32> -> tensor<1x3x1xf32>
      exg.return
    }
    exg.graph @reduce_no_axes(%arg0: tensor<2xi32>) {
      %0 = exg.reduce max %arg0 axes [] : tensor<2xi32> -> tensor<2xi32>
      exg.return
    }
    exg.graph @on_floats(%arg0: tensor<4xf32>) {
      %0 = exg.elementwise add %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %1 = exg.elementwise sub %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %2 = exg.elementwise mul %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %3 = exg.elementwise div %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %4 = exg.elementwise rem %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %5 = exg.elementwise min %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %6 = exg.elementwise max %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %7 = exg.elementwise pow %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
      %8 = exg.elementwise neg %arg0 : tensor<4xf32> -> tensor<4xf32>
      %9 = exg.elementwise abs %arg0 : tensor<4xf32> -> tensor<4xf32>
      %10 = exg.elementwise relu %arg0 : tensor<4xf32> -> tensor<4xf32>
      %11 = exg.elementwise exp %arg0 : tensor<4xf32> -> tensor<4xf32>
      %12 = exg.elementwise log %arg0 : tensor<4xf32> -> tensor<4xf32>
      %13 = exg.elementwise sqrt %arg0 : tensor<4xf32> -> tensor<4xf32>
      %14 = exg.elementwise rsqrt %arg0 : tensor<4xf32> -> tensor<4xf32>
      %15 = exg.elementwise reciprocal %arg0 : tensor<4xf32> -> tensor<4xf32>
      %16 = exg.elementwise tanh %arg0 : tensor<4xf32> -> tensor<4xf32>
      %17 = exg.elementwise erf %arg0 : tensor<4xf32> -> tensor<4xf32>
      %18 = exg.elementwise sigmoid %arg0 : tensor<4xf32> -> tensor<4xf32>
      %19 = exg.elementwise sin %arg0 : tensor<4xf32> -> tensor<4xf32>
      %20 = exg.elementwise cos %arg0 : tensor<4xf32> -> tensor<4xf32>
      %21 = exg.elementwise floor %arg0 : tensor<4xf32> -> tensor<4xf32>
      %22 = exg.elementwise ceil %arg0 : tensor<4xf32> -> tensor<4xf32>
      %23 = exg.elementwise round %arg0 : tensor<4xf32> -> tensor<4xf32>
      exg.return
    }
    exg.graph @on_bits(%arg0: tensor<4xi1>) {
      %0 = exg.elementwise and %arg0, %arg0 : tensor<4xi1>, tensor<4xi1> -> tensor<4xi1>
      %1 = exg.elementwise or %arg0, %arg0 : tensor<4xi1>, tensor<4xi1> -> tensor<4xi1>
      %2 = exg.elementwise xor %arg0, %arg0 : tensor<4xi1>, tensor<4xi1> -> tensor<4xi1>
      %3 = exg.elementwise not %arg0 : tensor<4xi1> -> tensor<4xi1>
      exg.return
    }
    exg.graph @comparisons(%arg0: tensor<4xi8>) {
      %0 = exg.elementwise eq %arg0, %arg0 : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
      %1 = exg.elementwise ne %arg0, %arg0 : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
      %2 = exg.elementwise lt %arg0, %arg0 : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
      %3 = exg.elementwise le %arg0, %arg0 : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
      %4 = exg.elementwise gt %arg0, %arg0 : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
      %5 = exg.elementwise ge %arg0, %arg0 : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
      exg.return
    }
    exg.graph @reductions(%arg0: tensor<4xf32>) {
      %0 = exg.reduce sum %arg0 axes [0] : tensor<4xf32> -> tensor<f32>
      %1 = exg.reduce product %arg0 axes [0] : tensor<4xf32> -> tensor<f32>
      %2 = exg.reduce min %arg0 axes [0] : tensor<4xf32> -> tensor<f32>
      %3 = exg.reduce max %arg0 axes [0] : tensor<4xf32> -> tensor<f32>
      %4 = exg.reduce mean %arg0 axes [0] : tensor<4xf32> -> tensor<f32>
      %5 = exg.reduce sum_squares %arg0 axes [0] : tensor<4xf32> -> tensor<f32>
      exg.return
    }
    exg.graph @quantifiers(%arg0: tensor<4xi1>) {
      %0 = exg.reduce all %arg0 axes [0] : tensor<4xi1> -> tensor<i1>
      %1 = exg.reduce any %arg0 axes [0] : tensor<4xi1> -> tensor<i1>
      exg.return
    }
  }
  module @composite_ops {
    exg.graph @sequence(%arg0: tensor<4xf32>, %arg1: i1) {
      %0:2 = exg.sequence "swap" (%arg0, %arg1) : (tensor<4xf32>, i1) -> (i1, tensor<4xf32>) {
      ^bb0(%arg2: tensor<4xf32>, %arg3: i1):
        exg.yield %arg3, %arg2 : i1, tensor<4xf32>
      } {note}
      exg.sequence "nothing" () : () -> () {
        exg.yield
      }
      exg.return
    }
  }
  module @contraction_ops {
    exg.graph @matmul(%arg0: tensor<5x1x2x3xf32>, %arg1: tensor<6x3x4xf32>) {
      %0 = exg.matmul %arg0, %arg1 : tensor<5x1x2x3xf32>, tensor<6x3x4xf32> -> tensor<5x6x2x4xf32>
      exg.return
    }
    exg.graph @matmul_row(%arg0: tensor<3xi32>, %arg1: tensor<5x3x4xi32>) {
      %0 = exg.matmul %arg0, %arg1 : tensor<3xi32>, tensor<5x3x4xi32> -> tensor<5x4xi32>
      exg.return
    }
    exg.graph @matmul_column(%arg0: tensor<2x3xf16>, %arg1: tensor<3xf16>) {
      %0 = exg.matmul %arg0, %arg1 : tensor<2x3xf16>, tensor<3xf16> -> tensor<2xf16>
      exg.return
    }
    exg.graph @matmul_vectors(%arg0: tensor<3xf32>, %arg1: tensor<3xf32>) {
      %0 = exg.matmul %arg0, %arg1 : tensor<3xf32>, tensor<3xf32> -> tensor<f32>
      exg.return
    }
    exg.graph @conv(%arg0: tensor<1x8x3xf32>, %arg1: tensor<4x3x3xf32>) {
      %0 = exg.conv %arg0, %arg1 : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
      exg.return
    }
    exg.graph @conv_strided(%arg0: tensor<1x8x8x3xf32>, %arg1: tensor<4x3x3x3xf32>, %arg2: tensor<4xf32>) {
      %0 = exg.conv %arg0, %arg1 bias %arg2 strides [2, 3] low [1, 0] high [1, 0] : (tensor<1x8x8x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>) -> tensor<1x4x2x4xf32>
      exg.return
    }
    exg.graph @conv_grouped(%arg0: tensor<1x6x8xf32>, %arg1: tensor<4x3x3xf32>) {
      %0 = exg.conv %arg0, %arg1 dilations [2] channels_first groups 2 : (tensor<1x6x8xf32>, tensor<4x3x3xf32>) -> tensor<1x4x4xf32>
      exg.return
    }
    exg.graph @pool_max(%arg0: tensor<1x8x9x3xi8>) {
      %0 = exg.pool max %arg0 window [2, 2] strides [2, 2] : tensor<1x8x9x3xi8> -> tensor<1x4x4x3xi8>
      exg.return
    }
    exg.graph @pool_average(%arg0: tensor<1x3x8xf32>) {
      %0 = exg.pool average %arg0 window [2] dilations [2] low [1] high [2] channels_first count_padding : tensor<1x3x8xf32> -> tensor<1x3x9xf32>
      exg.return
    }
  }
  module @control_flow_ops {
    exg.graph @if_with_results(%arg0: i1, %arg1: f32, %arg2: i32) {
      %0:2 = exg.if %arg0 -> f32, i32 {
        exg.yield %arg1, %arg2 : f32, i32
      } else {
        exg.yield %arg1, %arg2 : f32, i32
      } {note}
      exg.return
    }
    exg.graph @if_without_results(%arg0: i1) {
      exg.if %arg0 {
        exg.yield
      } else {
        exg.yield
      }
      exg.return
    }
    exg.graph @while_with_carries(%arg0: i1, %arg1: tensor<4xf32>) {
      %0:2 = exg.while (%arg2 = %arg0, %arg3 = %arg1) : i1, tensor<4xf32> {
        exg.condition(%arg2) %arg2, %arg3 : i1, tensor<4xf32>
      } do (%arg2, %arg3) {
        exg.yield %arg2, %arg3 : i1, tensor<4xf32>
      } {note}
      exg.return
    }
    exg.graph @while_without_carries(%arg0: i1) {
      exg.while () {
        exg.condition(%arg0)
      } do () {
        exg.yield
      }
      exg.return
    }
    exg.graph @for_with_carries(%arg0: index, %arg1: index, %arg2: index, %arg3: f32) {
      %0:2 = exg.for %arg4 = %arg0 to %arg1 step %arg2 carry (%arg5 = %arg3, %arg6 = %arg0) : f32, index {
        exg.yield %arg5, %arg4 : f32, index
      } {note}
      exg.return
    }
    exg.graph @for_with_early_exit(%arg0: index, %arg1: i1) {
      exg.for %arg2 = %arg0 to %arg0 step %arg0 {
        exg.condition(%arg1)
      }
      exg.return
    }
    exg.graph @if_with_inputs(%arg0: tensor<1xi1>, %arg1: f32) {
      %0 = exg.if %arg0 : tensor<1xi1> ins(%arg1 : f32) -> f32 {
      ^bb0(%arg2: f32):
        exg.yield %arg2 : f32
      } else {
      ^bb0(%arg2: f32):
        exg.yield %arg1 : f32
      }
      exg.return
    }
    exg.graph @tensor_condition(%arg0: tensor<i1>) {
      exg.while () {
        exg.condition(%arg0 : tensor<i1>)
      } do () {
        exg.yield
      }
      exg.return
    }
  }
  module @graph_ops {
    exg.graph @empty() {
      exg.return
    }
    exg.graph private @swap(%arg0: tensor<4xf32>, %arg1: i32) -> (i32, tensor<4xf32>) {
      exg.return %arg1, %arg0 : i32, tensor<4xf32>
    }
    exg.graph @call(%arg0: tensor<4xf32>, %arg1: i32) {
      %0:2 = exg.call @swap(%arg0, %arg1) : (tensor<4xf32>, i32) -> (i32, tensor<4xf32>)
      exg.call @empty() : () -> ()
      exg.return
    }
    exg.graph @call_with_frame(%arg0: memref<64xi8>) {
      exg.call @empty() frame(%arg0 : memref<64xi8>) : () -> ()
      exg.return
    }
    exg.graph @attributes(%arg0: tensor<4xi8> {exg.unsigned}, %arg1: memref<4xf32> {exg.output}) -> (tensor<4xi8> {exg.unsigned}) attributes {note = "kept"} {
      exg.return %arg0 : tensor<4xi8>
    }
    exg.graph private @never_inlined() attributes {no_inline} {
      exg.return
    }
  }
  module @indexing_ops {
    exg.graph @gather(%arg0: tensor<2x9x4xf32>, %arg1: tensor<2x3xi32>) {
      %0 = exg.gather %arg0[%arg1] axis 0 : tensor<2x9x4xf32>, tensor<2x3xi32> -> tensor<2x3x9x4xf32>
      %1 = exg.gather %arg0[%arg1] axis 2 batch_dims 1 : tensor<2x9x4xf32>, tensor<2x3xi32> -> tensor<2x9x3xf32>
      exg.return
    }
    exg.graph @gather_one_from_dynamic(%arg0: tensor<?x4xf32>, %arg1: tensor<index>) {
      %0 = exg.gather %arg0[%arg1] axis 0 : tensor<?x4xf32>, tensor<index> -> tensor<4xf32>
      exg.return
    }
    exg.graph @scatter(%arg0: tensor<2x3xf32>, %arg1: tensor<2x9xf32>, %arg2: tensor<2x3xi32>) {
      %0 = exg.scatter %arg0 into %arg1[%arg2] axis 1 batch_dims 1 : tensor<2x3xf32> into tensor<2x9xf32>, tensor<2x3xi32>
      exg.return
    }
  }
  module @kernel_ops {
    exg.graph @value_form_on_tensors(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) {
      %0 = exg.kernel ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) in_place [0] {
      ^bb0(%arg2: tensor<4xf32>):
        %1 = math.exp %arg2 : tensor<4xf32>
        exg.yield %1 : tensor<4xf32>
      } -> tensor<4xf32>
      exg.return
    }
    exg.graph @value_form_on_buffers(%arg0: memref<4xf32, strided<[2]>>, %arg1: memref<4xf32>) {
      exg.kernel ins(%arg0 : memref<4xf32, strided<[2]>>) outs(%arg1 : memref<4xf32>) copy "repacked" attributes {note} {
      ^bb0(%arg2: tensor<4xf32>):
        exg.yield %arg2 : tensor<4xf32>
      }
      exg.return
    }
    exg.graph @buffer_form_without_inputs(%arg0: memref<4xf32>) {
      exg.kernel outs(%arg0 : memref<4xf32>) {
      ^bb0(%arg1: memref<4xf32>):
        exg.yield
      }
      exg.return
    }
  }
  module @layer_ops {
    exg.graph @softmax(%arg0: tensor<2x3xf32>) {
      %0 = exg.softmax %arg0 axis 1 : tensor<2x3xf32> -> tensor<2x3xf32>
      exg.return
    }
    exg.graph @log_softmax(%arg0: tensor<2x3xf16>) {
      %0 = exg.log_softmax %arg0 axis 0 : tensor<2x3xf16> -> tensor<2x3xf16>
      exg.return
    }
    exg.graph @layer_norm(%arg0: tensor<2x3xf32>, %arg1: tensor<3xf32>, %arg2: tensor<f32>) {
      %0 = exg.layer_norm %arg0 scale %arg1 bias %arg2 axis 1 : (tensor<2x3xf32>, tensor<3xf32>, tensor<f32>) -> tensor<2x3xf32>
      exg.return
    }
    exg.graph @layer_norm_bias_only(%arg0: tensor<2x3xf32>, %arg1: tensor<3xf32>) {
      %0 = exg.layer_norm %arg0 bias %arg1 axis 0 : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
      exg.return
    }
    exg.graph @rms_norm(%arg0: tensor<2x3xf32>, %arg1: tensor<3xf32>) {
      %0 = exg.rms_norm %arg0 scale %arg1 axis 1 epsilon 2.500000e-01 : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
      exg.return
    }
    exg.graph @gelu(%arg0: tensor<4xf32>) {
      %0 = exg.gelu %arg0 : tensor<4xf32>
      exg.return
    }
    exg.graph @gelu_approximate(%arg0: tensor<4xbf16>) {
      %0 = exg.gelu %arg0 approximate : tensor<4xbf16>
      exg.return
    }
    exg.graph @attention(%arg0: tensor<6x2x4xf32>, %arg1: tensor<1x3x4xf32>, %arg2: tensor<3x5xf32>) {
      %0 = exg.attention %arg0, %arg1, %arg2 : (tensor<6x2x4xf32>, tensor<1x3x4xf32>, tensor<3x5xf32>) -> tensor<6x2x5xf32>
      exg.return
    }
    exg.graph @attention_masked(%arg0: tensor<2x4xf32>, %arg1: tensor<3x4xf32>, %arg2: tensor<3x5xf32>, %arg3: tensor<3xi1>) {
      %0 = exg.attention %arg0, %arg1, %arg2 mask %arg3 scale 5.000000e-01 causal : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3xi1>) -> tensor<2x5xf32>
      exg.return
    }
  }
  module @memory_ops {
    exg.graph @copy(%arg0: memref<4xf32, strided<[2]>>, %arg1: memref<4xf32>) {
      exg.copy %arg0 to %arg1 because "it is strided" : memref<4xf32, strided<[2]>> to memref<4xf32>
      exg.return
    }
    exg.graph @slots() {
      %0 = exg.arena : !exg.arena<256>
      %1 = exg.slot %0[192] : !exg.arena<256> -> memref<16xf32>
      %2 = exg.slot %0[256] : !exg.arena<256> -> memref<0xf32>
      exg.return
    }
  }
  module @order_ops {
    exg.graph @after(%arg0: tensor<4xf32>, %arg1: i32, %arg2: !exg.token) {
      %0 = exg.after %arg0, [] : tensor<4xf32>
      %1 = exg.after %arg0, [%arg1 : i32] tied : tensor<4xf32>
      %2 = exg.after %arg1, [%arg0, %arg2 : tensor<4xf32>, !exg.token] : i32
      exg.return
    }
  }
  module @recurrent_ops {
    exg.graph @lstm(%arg0: tensor<5x1x3xf32>, %arg1: tensor<3x8xf32>, %arg2: tensor<2x8xf32>, %arg3: tensor<8xf32>, %arg4: tensor<1x2xf32>, %arg5: tensor<1x2xf32>) {
      %outputs, %last_hidden, %last_cell = exg.lstm %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf32>, tensor<1x2xf32>, tensor<1x2xf32>) -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
      exg.return
    }
    exg.graph @lstm_reverse(%arg0: tensor<5x1x3xf32>, %arg1: tensor<3x8xf32>, %arg2: tensor<2x8xf32>, %arg3: tensor<8xf32>, %arg4: tensor<1x2xf32>, %arg5: tensor<1x2xf32>) {
      %outputs, %last_hidden, %last_cell = exg.lstm %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 reverse : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf32>, tensor<1x2xf32>, tensor<1x2xf32>) -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
      exg.return
    }
    exg.graph @gru(%arg0: tensor<5x1x3xf32>, %arg1: tensor<3x6xf32>, %arg2: tensor<2x6xf32>, %arg3: tensor<6xf32>, %arg4: tensor<6xf32>, %arg5: tensor<1x2xf32>) {
      %outputs, %last_hidden = exg.gru %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<1x2xf32>) -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
      exg.return
    }
    exg.graph @gru_reverse(%arg0: tensor<5x1x3xf32>, %arg1: tensor<3x6xf32>, %arg2: tensor<2x6xf32>, %arg3: tensor<6xf32>, %arg4: tensor<6xf32>, %arg5: tensor<1x2xf32>) {
      %outputs, %last_hidden = exg.gru %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 reverse : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<1x2xf32>) -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
      exg.return
    }
    exg.graph @scan(%arg0: tensor<5x3xf32>, %arg1: i32) {
      %0:2 = exg.scan (%arg0 : tensor<5x3xf32>) carry (%arg1 : i32) reverse -> i32, tensor<5x3xf32> {
      ^bb0(%arg2: tensor<3xf32>, %arg3: i32):
        exg.yield %arg3, %arg2 : i32, tensor<3xf32>
      } {note}
      exg.return
    }
    exg.graph @scan_without_results(%arg0: tensor<5xf32>, %arg1: tensor<5x2xi1>) {
      exg.scan (%arg0, %arg1 : tensor<5xf32>, tensor<5x2xi1>) {
      ^bb0(%arg2: tensor<f32>, %arg3: tensor<2xi1>):
        exg.yield
      }
      exg.return
    }
  }
  module @shape_ops {
    exg.graph @reshape(%arg0: tensor<2x3xf32>) {
      %0 = exg.reshape %arg0 : tensor<2x3xf32> -> tensor<6xf32>
      exg.return
    }
    exg.graph @broadcast(%arg0: tensor<3x1xi1>) {
      %0 = exg.broadcast %arg0 : tensor<3x1xi1> -> tensor<2x3x4xi1>
      exg.return
    }
    exg.graph @transpose(%arg0: tensor<2x3x4xf32>) {
      %0 = exg.transpose %arg0 [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
      exg.return
    }
    exg.graph @concat(%arg0: tensor<2x3xf32>, %arg1: tensor<2x1xf32>) {
      %0 = exg.concat %arg0, %arg1 axis 1 : tensor<2x3xf32>, tensor<2x1xf32> -> tensor<2x4xf32>
      exg.return
    }
    exg.graph @concat_dynamic(%arg0: tensor<?xf32>, %arg1: tensor<2xf32>) {
      %0 = exg.concat %arg0, %arg1 axis 0 : tensor<?xf32>, tensor<2xf32> -> tensor<?xf32>
      exg.return
    }
    exg.graph @pad(%arg0: tensor<2x3xi8>) {
      %0 = exg.pad %arg0 low [1, 0] high [0, 2] : tensor<2x3xi8> -> tensor<3x5xi8>
      exg.return
    }
    exg.graph @pad_value(%arg0: tensor<4xi8>) {
      %0 = exg.pad %arg0 low [1] high [2] value (-1 : i8) : tensor<4xi8> -> tensor<7xi8>
      exg.return
    }
    exg.graph @slice(%arg0: tensor<2x3xf32>) {
      %0 = exg.slice %arg0 offsets [0, 1] sizes [2, 2] : tensor<2x3xf32> -> tensor<2x2xf32>
      exg.return
    }
    exg.graph @slice_nothing(%arg0: tensor<3xf32>) {
      %0 = exg.slice %arg0 offsets [3] sizes [0] : tensor<3xf32> -> tensor<0xf32>
      exg.return
    }
  }
  module @state_ops {
    exg.variable @total = dense<[1, 2]> : tensor<2xi32>
    exg.variable @scalar = dense<5.000000e-01> : tensor<f32>
    exg.graph @read_and_write() {
      %0 = exg.read @total : tensor<2xi32>
      exg.write @total, %0 : tensor<2xi32>
      exg.return
    }
    exg.graph @write_with_token(%arg0: tensor<2xi32>) {
      %0 = exg.write @total, %arg0 : tensor<2xi32> -> !exg.token
      exg.return
    }
  }
  module @status_ops {
    exg.graph @require(%arg0: i1) {
      exg.require %arg0, "the step must be positive"
      exg.return
    }
  }
  module @dialect {
    module @full_target attributes {exg.target = #exg.target<triple = "x86_64-linux-gnu", cpu = "znver3", features = "+avx2,+fma", threads = 1024>} {
    }
    module @default_target attributes {exg.target = #exg.target<>} {
    }
    func.func private @arenas(!exg.arena<0>, !exg.arena<8589934592>)
  }
}

