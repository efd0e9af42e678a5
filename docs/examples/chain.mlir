// Three temporaries, of which two are live at a time.
!T = memref<256xf32>

func.func @main(%x: !T, %y: !T) {
  %a = memref.alloc() : !T
  %b = memref.alloc() : !T
  %c = memref.alloc() : !T
  linalg.exp ins(%x : !T) outs(%a : !T)
  linalg.tanh ins(%a : !T) outs(%b : !T)
  linalg.square ins(%b : !T) outs(%c : !T)
  linalg.add ins(%c, %x : !T, !T) outs(%y : !T)
  memref.dealloc %a : !T
  memref.dealloc %b : !T
  memref.dealloc %c : !T
  return
}
