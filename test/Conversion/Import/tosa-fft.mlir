// RUN: exg-opt %s --exg-import \
// RUN:   | FileCheck %s --implicit-check-not=tosa. --implicit-check-not=linalg.

!Image = tensor<1x4x8xf32>
!Half = tensor<1x4x5xf32>

// One transform along the width, and one along the height.
// CHECK-LABEL: @fft2d
// CHECK-NEXT:    %[[A:.+]], %[[B:.+]] = exg.fft %arg0, %arg1 axis 2 :
// CHECK-NEXT:    %[[C:.+]], %[[D:.+]] = exg.fft %[[A]], %[[B]] axis 1 :
// CHECK-NEXT:    exg.return %[[C]], %[[D]]
func.func @fft2d(%a: !Image, %b: !Image) -> (!Image, !Image) {
  %re, %im = tosa.fft2d %a, %b {inverse = false} : (!Image, !Image) -> (!Image, !Image)
  return %re, %im : !Image, !Image
}

// Neither TOSA nor exg divides by the length.
// CHECK-LABEL: @inverse
// CHECK-NEXT:    exg.fft {{.*}} axis 2 inverse :
// CHECK-NEXT:    exg.fft {{.*}} axis 1 inverse :
// CHECK-NEXT:    exg.return
func.func @inverse(%a: !Image, %b: !Image) -> (!Image, !Image) {
  %re, %im = tosa.fft2d %a, %b {inverse = true} : (!Image, !Image) -> (!Image, !Image)
  return %re, %im : !Image, !Image
}

// Only the columns that are kept are transformed. Where symmetry makes the
// spectrum real, the imaginary part is set to zero.
// CHECK-LABEL: @rfft2d
// CHECK:         exg.fft %arg0, %{{.+}} axis 2 : tensor<1x4x8xf32>
// CHECK:         %[[RE:.+]], %[[IM:.+]] = exg.fft {{.*}} axis 1 : tensor<1x4x5xf32>
// CHECK:         %[[EXACT:.+]] = exg.elementwise select %{{.+}}, %{{.+}}, %[[IM]]
// CHECK:         exg.return %[[RE]], %[[EXACT]]
func.func @rfft2d(%x: !Image) -> (!Half, !Half) {
  %re, %im = tosa.rfft2d %x : (!Image) -> (!Half, !Half)
  return %re, %im : !Half, !Half
}
