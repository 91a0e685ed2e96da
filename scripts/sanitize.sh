# shellcheck shell=bash
# Builds with sanitizers, each kind in a folder of its own.
: "${root:?}" "${build:?}" "${python:?}"

# sanitize address|thread [PYTEST ARGUMENT...]
sanitize() {
  local kind=${1:-} sanitizers
  case $kind in
    address) sanitizers=address,undefined ;;
    thread) sanitizers=thread ;;
    *) say "a sanitizer is address or thread" && return 2 ;;
  esac
  shift
  local folder=$build-$kind
  install_test_tools
  compile python_client declared_exceptions
  compile_in "$folder" "-DSTATSTORE_SANITIZE=$sanitizers" all
  # The sanitizers cannot see into the allocator that Arrow brings.
  export ARROW_DEFAULT_MEMORY_POOL=system
  export TSAN_OPTIONS="halt_on_error=1 suppressions=$root/tests/thread_suppressions.txt"
  # A finding must not pass for the status 1 that a test expects.
  export ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=print_stacktrace=1:exitcode=66
  if (($# == 0)); then
    ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure
    set -- "${in_parallel[@]:?}" tests/integration
  fi
  # Sanitizers use memory of their own, and their programs cannot be packaged.
  TESTED_BUILD=$folder "$python" -m pytest -m "not plain_build" "$@"
}

# fuzz [SECONDS [PARSER...]]
fuzz() {
  local seconds=${1:-60} folder=$build-fuzz parser parsers=("${@:2}")
  need_packages clang-19 libclang-rt-19-dev
  compile_in "$folder" "-DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DSTATSTORE_SANITIZE=address,undefined,fuzzer-no-link" fuzz_parsers
  install_test_tools
  compile statstored statstore python_client
  PYTHONPATH=$root/tests:$build/python "$python" fuzz/write_tables.py "$folder"
  export FUZZ_TABLES=$folder/tables ARROW_DEFAULT_MEMORY_POOL=system
  ((${#parsers[@]} > 0)) || parsers=(message login filter kryo sketch synopsis query statement
    metadata manifest-list manifest puffin delta-log vector avro)
  for parser in "${parsers[@]}"; do
    mkdir -p "$folder/corpus/$parser"
    say "fuzzing $parser"
    FUZZ_PARSER=$parser FUZZ_CORPUS=$folder/corpus/$parser "$folder/bin/fuzz_parsers" -seed=1 \
      -max_total_time="$seconds" -max_len=8192 -timeout=10 -dict="$root/fuzz/words.dict" \
      -verbosity=0 -print_final_stats=1 -artifact_prefix="$folder/$parser-" "$folder/corpus/$parser"
  done
}
