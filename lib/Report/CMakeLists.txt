add_exg_library(ExgReport
  Report.cpp
  ReportPage.cpp
  SourceLines.cpp

  LINK ExgAnalysis
)

exg_embed_text(ExgReport Report.html)
