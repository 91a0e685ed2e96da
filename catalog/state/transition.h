#pragma once

#include "catalog/state/events.h"
#include "catalog/state/stats_state.h"

namespace statstore::catalog {

// Whose state it is, and when the event happens.
struct Occasion {
  enum class Owner { kUnpartitionedTable, kPartitionedTable, kPartition };
  Owner owner = Owner::kUnpartitionedTable;
  // The table's.
  int64_t version = 0;
  // Seconds since the epoch.
  int64_t now = 0;
};

// Stored column statistics that no longer mean anything. An absent member stands for all.
struct VoidStatistics {
  std::optional<std::vector<std::string>> columns;
  std::optional<std::string> engine;
  auto operator<=>(const VoidStatistics&) const = default;
};

// What must follow from a transition outside the state itself. TableTransaction sees to it.
struct Consequences {
  std::vector<VoidStatistics> to_delete;
  // The analysis must be deleted, as its synopsis holds rows that the table no longer does.
  bool analysis_is_void = false;
  // Columns that a client has newly flagged. FlagsUnfounded follows for those without statistics.
  std::vector<std::string> to_verify;
  // The next event, to be completed with the size of the files.
  std::optional<event::FilesMeasured> to_measure;
  // Spark's count of a partitioned table, to be divided into shares.
  std::optional<int64_t> to_divide;
  // The event for a partition's table.
  std::optional<event::PartitionsWritten> for_table;
};

struct Transition {
  StatsState state;
  Consequences consequences;
};

// The one function that changes provenance and the accuracy flag. It is pure.
Transition Next(StatsState state, const Occasion& occasion, event::Any event);

// Whether Hive could answer count, min and max from these figures.
bool IsAnswerable(const ColumnStats& stats, std::optional<int64_t> rows);

}  // namespace statstore::catalog
