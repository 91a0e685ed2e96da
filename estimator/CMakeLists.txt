statstore_library(estimator PUBLIC statstore_stats PRIVATE Boost::json PkgConfig::Re2 ${PG_QUERY_LIBRARY})

# Their loops over keys and sampled rows are most of an estimate's time.
set_source_files_properties(model/synopsis/filtered_table.cc model/synopsis/key_join.cc
  model/synopsis/key_rates.cc model/synopsis/folder.cc model/synopsis/fan_out.cc
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
