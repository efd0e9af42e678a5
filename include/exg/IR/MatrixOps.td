//===- MatrixOps.td - Factors and linear systems -----------*- tablegen -*-===//

#ifndef EXG_IR_MATRIXOPS_TD
#define EXG_IR_MATRIXOPS_TD

include "exg/IR/ComputeBase.td"

def Exg_FieldTensor
    : RankedTensorOf<[F16, BF16, F32, F64, Complex<F32>, Complex<F64>]>;

def Exg_CholeskyOp : Exg_ComputeOp<"cholesky"> {
  let summary = "Factors positive definite matrices";
  let description = [{
    The result is the lower triangular `l` whose product with its conjugate
    transpose is the input. Only the input's lower triangle is read. If a matrix
    is not positive definite, the lower triangle of its factor is NaN. Dimensions
    before the last two list the matrices. `f16` and `bf16` are computed in `f32`.

    Constraints:
    - (C1) The input's last two dimensions are equal.

    Example:

        %l = exg.cholesky %a : tensor<3x3xf64> -> tensor<3x3xf64>
  }];
  let arguments = (ins Exg_FieldTensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def Exg_TriangularSolveOp : Exg_ComputeOp<"triangular_solve"> {
  let summary = "Solves linear systems whose matrices are triangular";
  let description = [{
    The result is the `x` whose product `matrix * x` is `rhs`. Only the lower
    triangle of the matrix is read or, with `upper`, the upper one. With
    `unit_diagonal`, its diagonal counts as ones. Dimensions before the last two
    list the systems. `f16` and `bf16` are computed in `f32`.

    Constraints:
    - (C1) The matrix's last two dimensions are equal.
    - (C2) `rhs` has the matrix's type, but for its last dimension.

    Example:

        %x = exg.triangular_solve %u, %b upper
            : tensor<3x3xf64>, tensor<3x2xf64> -> tensor<3x2xf64>
  }];
  let arguments = (ins Exg_FieldTensor:$matrix, Exg_FieldTensor:$rhs,
                       UnitAttr:$upper, UnitAttr:$unit_diagonal);
  let assemblyFormat = [{
    $matrix `,` $rhs oilist(`upper` $upper | `unit_diagonal` $unit_diagonal)
    attr-dict `:` type($matrix) `,` type($rhs) `->` type($result)
  }];
}

#endif // EXG_IR_MATRIXOPS_TD
