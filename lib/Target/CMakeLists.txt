add_exg_library(ExgTarget
  Processor.cpp
  Target.cpp

  LINK ExgIR
)
