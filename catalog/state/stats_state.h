#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/text.h"
#include "stats/size_summary.h"
#include "stored_types.h"

namespace statstore::catalog {

// The engine of callers that name none. Only its statistics are bridged or flagged accurate.
inline constexpr const char* kHiveEngine = "hive";

inline constexpr const char* kDdlTime = "transient_lastDdlTime";
// Asks the server to keep the sizes that are sent. It is never stored.
inline constexpr const char* kDoNotUpdateStats = "DO_NOT_UPDATE_STATS";

// What is known about the statistics of one table or partition. Only Next, in transition.h, changes
// it. Column statistics in Hive's form are stored apart; this says whether they can be trusted.
struct StatsState {
  // The counts and sizes in Hive's form, the figures in Spark's, and the accuracy flag, among the
  // object's other parameters.
  Parameters parameters;
  // Which form of each figure is the current one, and since when figures are stale.
  stored::Provenance provenance;
  // Of a partition: the table version that last wrote or confirmed its row count, and its share of
  // Spark's count of the whole table. A share depends on all partitions, so DivideTotal makes them
  // together when Next asks for it.
  int64_t rows_version = 0;
  std::optional<int64_t> share_of_rows;

  bool operator==(const StatsState&) const = default;
};

// Says which invariant a state breaks, if any, in a table that has `version`.
std::optional<std::string_view> FindViolation(const StatsState& state, int64_t version);

// These read a state's parts where they are stored.

stored::Source::type SourceOfColumn(const stored::Provenance& provenance,
                                    const std::string& column);

// The current size of an unpartitioned table or a partition, from whichever form holds it.
SizeSummary CurrentSize(const Parameters& parameters, const stored::Provenance& provenance);

}  // namespace statstore::catalog
