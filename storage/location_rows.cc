#include "storage/location_rows.h"

namespace statstore::storage {

std::vector<std::string> FindOccupiedDirectories(Connection& db,
                                                 const std::vector<std::string>& directory_keys,
                                                 const OwnObjects& own) {
  // Keys end in '/', and '0' is the byte after it.
  return db
      .Run(
          "SELECT low FROM (SELECT k AS low, substr(k, 1, length(k) - 1) || '0'::bytea AS high "
          "  FROM unnest($1) k OFFSET 0) directory WHERE EXISTS ("
          "SELECT 1 FROM statstore.catalogs WHERE location_key >= low AND location_key < high "
          "UNION ALL SELECT 1 FROM statstore.databases "
          "  WHERE location_key >= low AND location_key < high "
          "UNION ALL SELECT 1 FROM statstore.databases "
          "  WHERE managed_location_key >= low AND managed_location_key < high "
          "UNION ALL SELECT 1 FROM statstore.tables "
          "  WHERE location_key >= low AND location_key < high AND id <> $2 "
          "UNION ALL SELECT 1 FROM statstore.partitions "
          "  WHERE location_key >= low AND location_key < high AND table_id <> $2 "
          "  AND id NOT IN (SELECT unnest($3)))",
          {directory_keys, own.table_id, own.partition_ids})
      .Column<std::string>();
}

}  // namespace statstore::storage
