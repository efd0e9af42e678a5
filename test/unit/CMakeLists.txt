add_exg_tool(exg-unit-tests
  DependencesTest.cpp
  OrderingTest.cpp
  PackingTest.cpp
  SequenceOpInterfaceTest.cpp
  StridedRegionTest.cpp
  ThreadPoolTest.cpp

  LINK ExgExecution GTest::gtest_main
)
