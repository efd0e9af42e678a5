add_exg_library(ExgReport
  Report.cpp
  ReportPage.cpp

  LINK ExgAnalysis
)

exg_embed_text(ExgReport Report.html)
