statstore_library(common PUBLIC fmt::fmt Boost::headers PRIVATE gflags)
set_source_files_properties(flags.cc PROPERTIES
  COMPILE_DEFINITIONS STATSTORE_VERSION="${PROJECT_VERSION}")
