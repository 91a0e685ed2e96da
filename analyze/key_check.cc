#include "analyze/key_check.h"

#include <mutex>

#include "analyze/table_settings.h"
#include "analyze/targets.h"
#include "stats/partition_name.h"

namespace statstore::analyze {
namespace {

// No values are kept, so the collectors get the smallest budget.
constexpr double kNoShare = 1e-9;

Recipe RecipeOfKeys(wire::AnalysisPlan plan, const TableFormat& format,
                    const std::vector<ColumnGroup>& keys) {
  std::vector<std::string> members;
  for (const ColumnGroup& key : keys) members.insert(members.end(), key.begin(), key.end());
  plan.groups.clear();
  Recipe recipe = RecipeFor(plan, format, Level::kFull, members, keys);
  recipe.unsampled.insert(members.begin(), members.end());
  return recipe;
}

// All the partitions' rows, as if they were one partition's.
class TableScan {
 public:
  // Thread-safe.
  void Add(ScanResult scan) {
    const std::lock_guard lock(mutex_);
    if (scan.failure) failure_ = scan.failure;
    if (failure_) return;
    rows_ += scan.totals.rows;
    try {
      all_ ? all_->Merge(std::move(*scan.unfinished)) : all_.swap(scan.unfinished);
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  Synopsis Finish() && {
    if (failure_) throw Error(ErrorCode::kFailed, "{}", *failure_);
    return all_ ? std::move(*all_).Finish(rows_).synopsis : Synopsis();
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<PartitionCollector> all_;
  int64_t rows_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace

std::vector<bool> CheckUnique(Client& client, FileSystems& file_systems,
                              const wire::AnalysisPlanRequest& table,
                              const std::vector<ColumnGroup>& keys, const Resources& resources) {
  std::optional<Recipe> recipe;
  TableScan scan;
  ForEachPlanPage(client, table, [&](const wire::AnalysisPlan& plan) {
    const auto format = OpenFormat(file_systems, plan);
    if (!recipe) recipe = RecipeOfKeys(plan, *format, keys);
    std::vector<ScanJob> jobs;
    for (TargetFiles& found : Survey(*format, plan)) {
      if (!found.failure && !found.listing) found = format->List(plan.targets[jobs.size()]);
      if (found.failure || !found.layout) {
        throw Error(ErrorCode::kFailed, "{}", found.failure.value_or(found.unreadable_format));
      }
      jobs.push_back(
          {.layout = found.layout,
           .listing = found.listing.value(),
           .key_values = PartitionCells(plan.table.partitionKeys, plan.targets[jobs.size()].name),
           .share = kNoShare,
           .stays_unfinished = true});
    }
    ScanControl control;
    ScanJobs(file_systems, *recipe, jobs, resources, control,
             [&](size_t /*job*/, ScanResult result) { scan.Add(std::move(result)); });
    return true;
  });
  const Synopsis found = std::move(scan).Finish();
  std::vector<bool> unique;
  unique.reserve(keys.size());
  for (const ColumnGroup& key : keys) {
    unique.push_back(std::ranges::any_of(found.columns, [&](const ColumnSynopsis& column) {
      return std::ranges::equal(column.fields, key, {}, &SynopsisField::name) &&
             column.uniqueness == Uniqueness::kProved && column.nulls < found.rows;
    }));
  }
  return unique;
}

}  // namespace statstore::analyze
