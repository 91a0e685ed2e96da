# find_package(statstore) gives statstore::client and statstore::estimator. They are static, so their
# own dependencies must be installed too.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.81 COMPONENTS json)
find_dependency(fmt)
find_dependency(gflags)
find_dependency(OpenSSL 3)
find_dependency(PkgConfig)
pkg_check_modules(Crypt REQUIRED IMPORTED_TARGET libxcrypt)
pkg_check_modules(Gssapi REQUIRED IMPORTED_TARGET krb5-gssapi)
pkg_check_modules(Lz4 REQUIRED IMPORTED_TARGET liblz4)
# Only the estimator needs it.
pkg_check_modules(Re2 IMPORTED_TARGET re2)
pkg_check_modules(Thrift REQUIRED IMPORTED_TARGET thrift)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
include(${CMAKE_CURRENT_LIST_DIR}/statstore-targets.cmake)
