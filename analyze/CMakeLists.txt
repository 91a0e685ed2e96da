statstore_library(analyze
  PUBLIC statstore_stats statstore_warehouse statstore_client statstore_idl_tasks
  TEST_DEPS Arrow::arrow_shared
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared simdjson::simdjson Boost::json
          PkgConfig::Re2 PkgConfig::XxHash PkgConfig::Zstd ${CCTZ_LIBRARY} ${ROARING_LIBRARY} ZLIB::ZLIB
          OpenSSL::Crypto Threads::Threads)
# The loops over batches are written to be vectorised.
target_compile_options(statstore_analyze PRIVATE $<$<CONFIG:Release>:-O3>)
