#include "analyze/status.h"

#include <fmt/format.h>

#include <set>

#include "analyze/new_partitions.h"
#include "analyze/survey.h"

namespace statstore::analyze {
namespace {

using State = wire::StatisticsState;

// A file without rows may still have a header or a footer of this size.
constexpr int64_t kLargestEmptyFile = 16 << 10;

struct FileTotals {
  void Add(const Listing& listing) {
    files += std::ssize(listing.files);
    bytes += listing.TotalBytes();
    last_modified = std::max(last_modified, listing.LastModified() / 1'000'000'000);
  }

  int64_t files = 0;
  int64_t bytes = 0;
  int64_t last_modified = 0;
};

void Worsen(wire::StatisticsStatus& status, State::type state, std::string cause) {
  if (state <= status.state) return;
  status.state = state;
  status.cause = std::move(cause);
}

void CheckZeroRows(wire::StatisticsStatus& status, const FileTotals& totals) {
  if (status.__isset.rows && status.rows == 0 &&
      totals.bytes > kLargestEmptyFile * std::max<int64_t>(totals.files, 1)) {
    Worsen(status, State::CONTRADICTORY, fmt::format("zero rows over {} bytes", totals.bytes));
  }
}

// For statistics that come without a digest of their files.
void CompareWithFiles(wire::StatisticsStatus& status, const std::optional<FileTotals>& found) {
  const FileTotals totals = found.value_or(FileTotals{.bytes = status.bytes});
  CheckZeroRows(status, totals);
  // Times are stored in whole seconds.
  if ((status.__isset.bytes && status.bytes != totals.bytes) ||
      (status.__isset.analyzed_at && totals.last_modified > status.analyzed_at + 1)) {
    Worsen(status, State::STALE, "the files have changed");
  }
}

wire::StatisticsStatus StatusOfTarget(const wire::AnalysisTarget& target,
                                      const TargetFiles& found) {
  wire::StatisticsStatus status = target.status;
  std::optional<FileTotals> totals;
  if (found.listing) totals.emplace().Add(*found.listing);
  if (!target.__isset.analyzed || status.source != "statstore") {
    CompareWithFiles(status, totals);
  } else if (!found.digest.empty() && found.digest != target.analyzed.files) {
    Worsen(status, State::STALE, "the files have changed");
    CheckZeroRows(status, totals.value_or(FileTotals()));
  }
  return status;
}

// Adds up the statuses of a table's targets.
struct StatusTally {
  void Add(const std::string& name, const wire::StatisticsStatus& status, int64_t count = 1) {
    counts.at(status.state - State::FRESH) += count;
    if (status.state > table.state) {
      table.state = status.state;
      table.cause = name.empty() ? status.cause : name + ": " + status.cause;
    }
    if (!status.source.empty()) sources.insert(status.source);
    if (status.__isset.analyzed_at) {
      table.analyzed_at = std::min(table.analyzed_at.value_or(INT64_MAX), status.analyzed_at);
    }
  }

  TableStatus table;
  std::array<int64_t, 4> counts{};
  std::set<std::string> sources;
};

}  // namespace

TableStatus StatusOfTable(Client& client, FileSystems& file_systems, CheckFiles check_files,
                          wire::AnalysisPlanRequest request) {
  request.with_status = true;
  StatusTally tally;
  FileTotals all_files;
  std::string unchecked;
  std::optional<wire::StatisticsStatus> whole;
  int64_t targets = 0;
  ForEachPlanPage(client, request, [&](const wire::AnalysisPlan& plan) {
    const auto format = OpenFormat(file_systems, plan);
    if (plan.__isset.status) whole = plan.status;
    std::vector<TargetFiles> surveyed(plan.targets.size());
    try {
      if (check_files == CheckFiles::kYes) surveyed = Survey(*format, plan);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kUnsupported) throw;
      unchecked = error.what();
    }
    for (size_t i = 0; i < surveyed.size(); ++i) {
      if (surveyed[i].listing) all_files.Add(*surveyed[i].listing);
      unchecked = surveyed[i].failure.value_or(unchecked);
      tally.Add(plan.targets[i].name, StatusOfTarget(plan.targets[i], surveyed[i]));
    }
    targets += std::ssize(plan.targets);
    return true;
  });

  // Spark keeps a partitioned table's statistics on the table alone, and plans with those.
  if (whole && !whole->source.empty()) {
    const bool listed = check_files == CheckFiles::kYes && unchecked.empty();
    CompareWithFiles(*whole, listed ? std::optional(all_files) : std::nullopt);
    if (tally.table.state != State::CONTRADICTORY &&
        (whole->state < tally.table.state || whole->state == State::CONTRADICTORY)) {
      tally = {};
      tally.Add("", *whole, targets);
    }
  }
  TableStatus& status = tally.table;
  status.sources = fmt::to_string(fmt::join(tally.sources, ", "));
  status.unchecked = unchecked;
  if (whole) status.partitions = tally.counts;
  try {
    if (whole && check_files == CheckFiles::kYes && unchecked.empty()) {
      status.new_partitions =
          std::ssize(FindNewPartitions(client, file_systems, request).partitions);
    }
  } catch (const Error& error) {
    if (!client.connected()) throw;
    status.unchecked = error.what();
  }
  return status;
}

}  // namespace statstore::analyze
