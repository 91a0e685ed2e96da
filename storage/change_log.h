// What changed between two versions of a table. Every function that writes a partition or column
// statistics notes it here, unless the table's own row changes with it.
#pragma once

#include <optional>
#include <vector>

#include "storage/connection.h"

namespace statstore::storage {

// The caller has locked the table. kTableLevel stands for the table's own statistics.
void NoteChanges(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids);

// The partitions that were changed after the version `since`, up to `until`. Nothing if the log no
// longer reaches back that far.
std::optional<std::vector<int64_t>> FindChanges(Connection& db, int64_t table_id, int64_t since,
                                                int64_t until);

}  // namespace statstore::storage
