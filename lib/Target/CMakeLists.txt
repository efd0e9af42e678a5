add_exg_library(ExgTarget
  Target.cpp

  LINK ExgIR
)
