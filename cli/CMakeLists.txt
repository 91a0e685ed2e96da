# The estimator is linked only to read SQL text. Arrow writes the sample warehouse.
statstore_library(cli
  PUBLIC statstore_analyze statstore_client
  PRIVATE statstore_estimator statstore_importer Arrow::arrow_shared Parquet::parquet_shared Boost::json)

add_executable(statstore main.cc)
target_compile_options(statstore PRIVATE ${STATSTORE_WARNINGS})
target_link_libraries(statstore PRIVATE statstore_cli gflags)
