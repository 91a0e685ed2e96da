statstore_library(estimator PUBLIC statstore_stats PRIVATE Boost::json ${PG_QUERY_LIBRARY})
