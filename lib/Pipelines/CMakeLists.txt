add_exg_library(ExgPipelines
  FitMemory.cpp
  Pipelines.cpp
  Registration.cpp

  LINK ExgConversion
)
