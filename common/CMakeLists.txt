statstore_library(common PUBLIC fmt::fmt Boost::headers)
