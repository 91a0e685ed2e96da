# cmake -B build -DCMAKE_PREFIX_PATH=WHERE_STATSTORE_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(estimate LANGUAGES C CXX)

find_package(statstore REQUIRED)
add_executable(estimate estimate.cc)
target_link_libraries(estimate PRIVATE statstore::client statstore::estimator)
