#include "storage/location_rows.h"

#include <set>

namespace statstore::storage {

std::vector<std::string> FindOccupiedDirectories(Connection& db,
                                                 const std::vector<std::string>& directory_keys,
                                                 const OwnObjects& own) {
  std::set<std::string> ancestors;
  for (const std::string& key : directory_keys) {
    for (size_t end = key.find('/'); end < key.size() - 1; end = key.find('/', end + 1)) {
      ancestors.insert(key.substr(0, end + 1));
    }
  }
  // Keys end in '/', and '0' is the byte after it.
  return db
      .Run(
          "WITH external AS MATERIALIZED (SELECT location_key AS key FROM statstore.tables t "
          "  WHERE location_key = ANY($4) AND table_type = 'EXTERNAL_TABLE' AND NOT EXISTS ("
          "    SELECT 1 FROM statstore.databases WHERE location_key >= t.location_key AND "
          "    location_key < rtrim(t.location_key, '/') || '0'::bytea OFFSET 0)) "
          "SELECT low FROM (SELECT k AS low, substr(k, 1, length(k) - 1) || '0'::bytea AS high "
          "  FROM unnest($1) k OFFSET 0) directory WHERE EXISTS ("
          "SELECT 1 FROM external WHERE substr(low, 1, length(key)) = key "
          "UNION ALL SELECT 1 FROM statstore.catalogs "
          "  WHERE location_key >= low AND location_key < high "
          "UNION ALL SELECT 1 FROM statstore.databases "
          "  WHERE location_key >= low AND location_key < high "
          "UNION ALL SELECT 1 FROM statstore.databases "
          "  WHERE managed_location_key >= low AND managed_location_key < high "
          "UNION ALL SELECT 1 FROM statstore.tables "
          "  WHERE location_key >= low AND location_key < high AND id <> $2 "
          "UNION ALL SELECT 1 FROM statstore.partitions "
          "  WHERE location_key >= low AND location_key < high AND table_id <> $2 "
          "  AND id NOT IN (SELECT unnest($3)))",
          {directory_keys, own.table_id, own.partition_ids,
           std::vector(ancestors.begin(), ancestors.end())})
      .Column<std::string>();
}

}  // namespace statstore::storage
