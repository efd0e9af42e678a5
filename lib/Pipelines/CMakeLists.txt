add_exg_library(ExgPipelines
  FitMemory.cpp
  Pipelines.cpp
  Registration.cpp
  Source.cpp

  LINK ExgConversion
)
