statstore_library(server
  PUBLIC statstore_catalog statstore_estimator statstore_idl_statstore
  PRIVATE glog::glog Threads::Threads)
add_dependencies(statstore_server declared_exceptions)
set_source_files_properties(service.cc PROPERTIES
  COMPILE_DEFINITIONS STATSTORE_VERSION="${PROJECT_VERSION}")

add_executable(statstored main.cc)
target_compile_options(statstored PRIVATE ${STATSTORE_WARNINGS})
target_link_libraries(statstored PRIVATE statstore_server gflags glog::glog)
