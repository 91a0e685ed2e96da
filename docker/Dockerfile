ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN ./dev package deb

FROM ${BASE}
# PostgreSQL's package would make a cluster that nobody uses, and brings a compiler for queries that
# the server never asks for.
RUN --mount=type=bind,from=build,source=/source/build/packages,target=/packages \
    printf 'path-exclude=%s\n' '/usr/lib/*/libLLVM*' '/usr/lib/*/libz3*' \
      '/usr/lib/postgresql/*/lib/bitcode/*' '/usr/lib/postgresql/*/lib/llvmjit*' \
      '/usr/share/locale/*' >/etc/dpkg/dpkg.cfg.d/statstore \
 && mkdir -p /etc/postgresql-common/createcluster.d \
 && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/statstore.conf \
 && useradd --system --uid 900 --user-group --home-dir /var/lib/statstore statstore \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      /packages/statstore_*.deb postgresql \
 && rm -rf /var/lib/apt/lists/* /etc/ssl/private/ssl-cert-snakeoil.key \
 && install --directory --owner=statstore --group=statstore /var/lib/statstore
COPY docker/healthcheck /usr/local/bin/healthcheck

USER 900:900
ENV STATSTORE_DATA_DIR=/var/lib/statstore STATSTORE_LISTEN=0.0.0.0
VOLUME /var/lib/statstore
WORKDIR /var/lib/statstore
EXPOSE 9083 9084
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s CMD ["healthcheck"]
CMD ["statstored"]
