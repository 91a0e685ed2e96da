#include "catalog/state/stats_state.h"

#include <algorithm>

#include "stats/basic_stats.h"
#include "stats/spark_stats.h"

namespace statstore::catalog {

using stored::Source;

std::optional<std::string_view> FindViolation(const StatsState& state, int64_t version) {
  const stored::Provenance& provenance = state.provenance;
  const Accuracy accuracy = Accuracy::Read(state.parameters);
  if (accuracy.basic && provenance.rows != Source::HIVE)
    return "a stale or translated count is flagged";
  for (const std::string& column : accuracy.columns) {
    if (SourceOfColumn(provenance, column) != Source::HIVE)
      return "a stale or translated column is flagged";
  }
  if (accuracy.basic &&
      ReadCount(state.parameters, kNumRows) != ReadTrustedRows(state.parameters)) {
    return "zero rows are flagged over files that hold data";
  }
  if (std::max({state.rows_version, provenance.stale_through_version, provenance.altered_version}) >
      version) {
    return "it names a version that the table has not reached";
  }
  return std::nullopt;
}

Source::type SourceOfColumn(const stored::Provenance& provenance, const std::string& column) {
  const auto found = provenance.columns.find(column);
  return found == provenance.columns.end() ? Source::HIVE : found->second;
}

SizeSummary CurrentSize(const Parameters& parameters, const stored::Provenance& provenance) {
  const SizeSummary spark{ReadCount(parameters, kSparkNumRows),
                          ReadCount(parameters, kSparkTotalSize)};
  SizeSummary hive{ReadTrustedRows(parameters), ReadCount(parameters, kTotalSize)};
  if (ReadCount(parameters, kNumRows) == 0 && hive.bytes == provenance.bytes_without_rows) {
    hive.rows = 0;
  }
  if (provenance.measured_bytes > 0) {
    hive.bytes = provenance.measured_bytes;
    if (hive.rows == 0) hive.rows.reset();
  }
  return spark.rows && (provenance.rows == Source::SPARK || !hive.rows) ? spark : hive;
}

}  // namespace statstore::catalog
