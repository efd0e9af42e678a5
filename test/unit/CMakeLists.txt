add_executable(exg-unit-tests
  OrderingTest.cpp
  PackingTest.cpp
  ThreadPoolTest.cpp
)
target_include_directories(exg-unit-tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(exg-unit-tests PRIVATE
  ExgPlanning ExgRuntime GTest::gtest_main)
