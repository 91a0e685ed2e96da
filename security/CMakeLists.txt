statstore_library(security
  PUBLIC statstore_common
  PRIVATE OpenSSL::SSL PkgConfig::Gssapi PkgConfig::Crypt)
