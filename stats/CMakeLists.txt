statstore_library(stats PUBLIC statstore_common
  PRIVATE PkgConfig::Lz4 PkgConfig::XxHash PkgConfig::Zstd Boost::json)

# Vectorises the merging of registers.
set_source_files_properties(hive_hll.cc PROPERTIES COMPILE_OPTIONS -O3)
