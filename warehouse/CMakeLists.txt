statstore_library(warehouse PUBLIC statstore_common PRIVATE Arrow::arrow_shared CURL::libcurl OpenSSL::Crypto)
