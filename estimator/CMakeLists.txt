statstore_library(estimator PUBLIC statstore_stats PRIVATE Boost::json ${PG_QUERY_LIBRARY})

# Their loops over keys and sampled rows are most of an estimate's time.
set_source_files_properties(sampled/filtered_table.cc sampled/key_join.cc sampled/key_rates.cc
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
