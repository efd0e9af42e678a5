add_exg_library(ExgPipelines
  Pipelines.cpp
  Registration.cpp
  Source.cpp

  LINK ExgConversion
)
