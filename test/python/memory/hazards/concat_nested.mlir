// Builds a block matrix from four computed quadrants, with concats on both axes. The last quadrant reads the first.
// Hazard: each producer should write through two concats into the output.
!T = tensor<256x256xf32>
!Q = tensor<128x128xf32>
!H = tensor<128x256xf32>
func.func @main(%x: !Q, %y: !Q) -> !T {
  %nw = tosa.add %x, %y : (!Q, !Q) -> !Q
  %ne = tosa.sub %x, %y : (!Q, !Q) -> !Q
  %sw = tosa.maximum %x, %y : (!Q, !Q) -> !Q
  %se = tosa.add %nw, %x : (!Q, !Q) -> !Q
  %top = tosa.concat %nw, %ne {axis = 1 : i32} : (!Q, !Q) -> !H
  %bottom = tosa.concat %sw, %se {axis = 1 : i32} : (!Q, !Q) -> !H
  %all = tosa.concat %top, %bottom {axis = 0 : i32} : (!H, !H) -> !T
  return %all : !T
}
