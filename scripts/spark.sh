# shellcheck shell=bash
# Builds and lints the Spark extension. Each Spark brings the Scala compiler that fits it.
: "${root:?}" "${deps:?}" "${build:?}"

# package_spark [VERSION...]
package_spark() {
  local folder=$build/spark version versions=("$@")
  (($# > 0)) || versions=(3.5 4.0 4.1)
  need_packages openjdk-17-jdk-headless maven thrift-compiler
  mkdir -p "$folder" "$build/packages"
  if is_older "$folder/thrift.jar" "$root/thrift/estimator.thrift" "$root/spark/maven/thrift.xml"; then
    rm -rf "$folder/java" "$folder/target" && mkdir "$folder/java"
    thrift --gen java:generated_annotations=suppress -out "$folder/java" "$root/thrift/estimator.thrift"
    mvn --quiet --batch-mode --file "$root/spark/maven/thrift.xml" -Dfolder="$folder" package >&2
  fi
  for version in "${versions[@]}"; do
    need_folder "spark-$version"
    if is_older "$build/packages/statstore-spark-$version.jar" "$folder/thrift.jar" "$root/spark/src"; then
      compile_extension "$version" "$folder"
    fi
  done
}

# is_older TARGET SOURCE...: also if TARGET is missing.
is_older() {
  [[ ! -f $1 || -n $(find "${@:2}" -newer "$1" -print -quit) ]]
}

# compile_extension VERSION FOLDER
compile_extension() {
  local classes=$2/classes-$1 jar=statstore-spark-$1.jar files
  say "compiling $jar"
  rm -rf "$classes" && mkdir "$classes"
  mapfile -t files < <(find "$root/spark/src" -name '*.scala')
  java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$deps/spark-$1/pyspark/jars/*:$2/thrift.jar" \
    scala.tools.nsc.Main -usejavacp -Xlint -feature -Xfatal-warnings -d "$classes" \
    "${files[@]}" >&2
  cp "$2/thrift.jar" "$2/$jar"
  echo "Implementation-Version: $1" >"$classes.manifest"
  jar --update --file "$2/$jar" --manifest "$classes.manifest" -C "$classes" .
  mv "$2/$jar" "$build/packages"
}

lint_scala() {
  need_jars scalastyle "$root/spark/maven"
  java -cp "$deps/jars/scalastyle/*" org.scalastyle.Main \
    --config "$root/spark/scalastyle.xml" "$root/spark/src"
}
