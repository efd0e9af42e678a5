add_exg_tool(exg-unit-tests
  CpuCountTest.cpp
  DependencesTest.cpp
  EveryPassTest.cpp
  ExtentTest.cpp
  OrderingTest.cpp
  PackingTest.cpp
  PlacementTest.cpp
  SequenceOpInterfaceTest.cpp
  StackingTest.cpp
  StridedRegionTest.cpp
  ThreadPoolTest.cpp

  LINK ExgExecution GTest::gtest_main
)
target_compile_definitions(exg-unit-tests PRIVATE EXG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
