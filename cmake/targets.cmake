set(STATSTORE_WARNINGS -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)  # GCC 12 warns falsely inside std::string.

# statstore_library(NAME [PUBLIC deps...] [PRIVATE deps...] [TEST_DEPS deps...])
#
# Makes the current folder the library statstore_NAME. Files named *_test.cc become the test
# program NAME_test instead, and main.cc is left to the folder's executable.
function(statstore_library name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE;TEST_DEPS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")

  add_library(statstore_${name} STATIC ${sources})
  target_include_directories(statstore_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(statstore_${name} PRIVATE ${STATSTORE_WARNINGS})
  target_link_libraries(statstore_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  # Most of a file's time goes into library headers, which a batch of files reads once.
  set_target_properties(statstore_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)

  if(STATSTORE_TESTS AND tests)
    add_executable(${name}_test ${tests})
    set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
    # Test code is compiled far more often than it is slow to run.
    target_compile_options(${name}_test PRIVATE ${STATSTORE_WARNINGS} -O0)
    target_compile_definitions(${name}_test PRIVATE
      STATSTORE_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
    target_link_libraries(${name}_test PRIVATE
      statstore_${name} ${arg_TEST_DEPS} GTest::gmock_main rapidcheck)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endfunction()
