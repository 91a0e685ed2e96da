// The catalog is a set of functions over a Metastore. All of them are thread-safe and block. Each
// is one transaction, takes names as stored, and reports failure by throwing Error.
#pragma once

#include <chrono>
#include <cstddef>

#include "catalog/core/store_probes.h"
#include "catalog/core/versioned_cache.h"
#include "common/text.h"
#include "storage/pool.h"
#include "warehouse/warehouse.h"

namespace statstore::catalog {

struct Options {
  // Serve Spark's statistics in Hive's form, and Hive's in Spark's.
  bool bridge = true;
  // Let `analyze` store values of users' rows, where the database and the table allow it.
  bool sample = true;
  // How long a lock lives without a heartbeat.
  std::chrono::seconds lock_timeout{300};
  size_t cache_bytes = size_t{64} << 20;
  size_t partition_cache_bytes = size_t{1} << 30;
  // The most partitions that one reply may hold. Lists of names are not limited.
  size_t max_partitions = 250'000;
};

struct CachedTotals;
struct SharedImage;

struct Metastore {
  Metastore(storage::Pool& pool, Warehouse& warehouse, const Options& options)
      : pool(pool),
        warehouse(warehouse),
        options(options),
        cache(options.cache_bytes),
        blocks(options.cache_bytes / 2),
        images(options.partition_cache_bytes) {}

  storage::Pool& pool;
  Warehouse& warehouse;
  const Options options;
  // Tables as they are served.
  VersionedCache<wire::Table> cache;
  // See blocks/block_totals.cc.
  LruCache<std::string, const CachedTotals> blocks;
  // By table id. See cache/shared_images.h.
  LruCache<int64_t, SharedImage> images;
  StoreProbes probes;
};

// Whether a drop takes the files of managed tables with it.
enum class DeleteData { kNo, kYes };

}  // namespace statstore::catalog
