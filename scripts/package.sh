# shellcheck shell=bash
# Makes the packages, in build/packages, from programs that are built.
: "${root:?}" "${build:?}" "${python:?}"

package_deb() {
  need_packages dpkg-dev file
  cpack --config "$build/CPackConfig.cmake" -B "$build/packages" >&2
  rm -r "$build/packages/_CPack_Packages"
}

package_wheel() {
  "$python" -m pip wheel --quiet --no-deps --wheel-dir "$build/packages" "$root/client/python"
}

# The statstore program with every library but glibc, for machines that have no package.
package_collector() {
  local tree=$build/collector library package
  rm -rf "$tree"
  cmake --install "$build" --prefix "$tree" --component programs --strip >/dev/null
  rm "$tree/bin/statstored"
  mkdir -p "$tree/lib/statstore" "$build/packages"
  while read -r library; do
    [[ $library == "$tree"/* ]] && continue
    package=$(dpkg-query --search "*/${library##*/}" | cut -d: -f1 | head -1)
    [[ $package == libc6 ]] && continue
    cp "$library" "$tree/lib/statstore"
    cp "/usr/share/doc/$package/copyright" "$tree/share/doc/statstore/copyright.$package"
  done < <(ldd "$tree/bin/statstore" | sed -n 's/.* => \(.*\) (0x.*/\1/p')
  cp "$root/packaging/collector" "$tree/statstore"
  tar --create --use-compress-program='gzip --fast' --directory "$tree" \
    --file "$build/packages/statstore-collector.tar.gz" .
  rm -r "$tree"
}

# build_image FLAG...
build_image() {
  local flags=(--file "$root/docker/Dockerfile" --tag statstore "$@" "$root")
  if docker info >/dev/null 2>&1; then
    docker build "${flags[@]}"
  else
    need_packages buildah
    # Images in the OCI format have no health check.
    buildah bud --format docker "${flags[@]}"
  fi
}
