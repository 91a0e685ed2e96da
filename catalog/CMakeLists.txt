statstore_library(catalog
  PUBLIC statstore_storage statstore_warehouse
  PRIVATE glog::glog Boost::json PkgConfig::Re2 PkgConfig::XxHash)
