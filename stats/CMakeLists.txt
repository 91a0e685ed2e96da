statstore_library(stats PUBLIC statstore_common
  PRIVATE PkgConfig::Lz4 PkgConfig::XxHash PkgConfig::Zstd Boost::json)
