// Whether a table's statistics can be trusted, judged by the catalog and by a listing of the files.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "client/client.h"
#include "warehouse/file_systems.h"

namespace statstore::analyze {

struct TableStatus {
  // That of the worst partition.
  wire::StatisticsState::type state = wire::StatisticsState::FRESH;
  std::string cause;
  // Of the oldest statistics, in seconds since the epoch.
  std::optional<int64_t> analyzed_at;
  // Whoever gathered any of them, with commas between.
  std::string sources;
  // How many partitions are in each state, from FRESH on. Absent for an unpartitioned table.
  std::optional<std::array<int64_t, 4>> partitions;
  // Why some files could not be listed. Those are taken to be unchanged.
  std::string unchecked;
  // The partitions that have a directory with files, and that the catalog lacks.
  int64_t new_partitions = 0;
};

enum class CheckFiles { kNo, kYes };

// Throws kUnsupported for a table whose files do not tell its rows.
TableStatus StatusOfTable(Client& client, FileSystems& file_systems, CheckFiles check_files,
                          wire::AnalysisPlanRequest request);

}  // namespace statstore::analyze
