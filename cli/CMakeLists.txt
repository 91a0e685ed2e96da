# The estimator is linked only to split a file into its statements.
statstore_library(cli PUBLIC statstore_client PRIVATE statstore_estimator Boost::json)

add_executable(statstore main.cc)
target_compile_options(statstore PRIVATE ${STATSTORE_WARNINGS})
target_link_libraries(statstore PRIVATE statstore_cli gflags)
