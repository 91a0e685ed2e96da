# Only `./dev fuzz` builds this. In other builds it is there for clang-tidy.
add_executable(fuzz_parsers EXCLUDE_FROM_ALL parsers.cc table_files.cc)
target_compile_options(fuzz_parsers PRIVATE ${STATSTORE_WARNINGS})
target_compile_definitions(fuzz_parsers PRIVATE
  STATSTORE_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_parsers PRIVATE
  statstore_server statstore_cli Arrow::arrow_shared simdjson::simdjson Boost::json
  PkgConfig::Zstd GTest::gmock)
