// Which partitions, or their statistics, each version of a table changed.
#pragma once

#include <optional>
#include <vector>

#include "storage/table_rows.h"

namespace statstore::storage {

// Called once for each version. kTableLevel stands for the table's own statistics.
void NoteChanges(Connection& db, const TableVersion& table,
                 const std::vector<int64_t>& partition_ids);

// The partitions that were changed after the version `since`, up to `until`. Nothing if the log no
// longer reaches back that far.
std::optional<std::vector<int64_t>> FindChanges(Connection& db, int64_t table_id, int64_t since,
                                                int64_t until);

}  // namespace statstore::storage
