add_exg_library(ExgPipelines
  Pipelines.cpp
  Registration.cpp

  LINK ExgConversion
)
