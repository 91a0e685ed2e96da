find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(fmt REQUIRED)
find_package(gflags REQUIRED)
find_package(glog REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(Thrift REQUIRED IMPORTED_TARGET thrift)
pkg_check_modules(Lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(Re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
find_program(THRIFT_COMPILER thrift REQUIRED)

# Arrow comes from the system when it is installed, and otherwise from the Arrow project's
# Python wheel, which ships the C++ headers and shared libraries.
set(STATSTORE_PYARROW_DIR ${PROJECT_SOURCE_DIR}/.deps/arrow/pyarrow
    CACHE PATH "An unpacked pyarrow package, used when Arrow is not installed")
find_package(Arrow QUIET)
if(NOT Arrow_FOUND)
  file(GLOB arrow_library ${STATSTORE_PYARROW_DIR}/libarrow.so.*)
  if(NOT arrow_library)
    message(FATAL_ERROR "Apache Arrow is not installed. Run ./dev build, which fetches it.")
  endif()
  add_library(Arrow::arrow_shared SHARED IMPORTED)
  set_target_properties(Arrow::arrow_shared PROPERTIES
    IMPORTED_LOCATION ${arrow_library}
    INTERFACE_INCLUDE_DIRECTORIES ${STATSTORE_PYARROW_DIR}/include)
endif()

if(STATSTORE_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  enable_testing()
endif()
