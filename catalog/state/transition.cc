#include "catalog/objects/size_rules.h"

#include <glog/logging.h>

#include "common/calendar.h"
#include "stats/basic_stats.h"

namespace statstore::catalog {
namespace {

constexpr const char* kDoNotUpdateStats = "DO_NOT_UPDATE_STATS";
constexpr const char* kStatsGenerated = "STATS_GENERATED";

bool HasSizes(const Parameters& parameters) {
  return parameters.contains(kNumFiles) && parameters.contains(kTotalSize);
}

bool OptsOut(const Parameters& parameters, const Parameters& context) {
  return ParameterIsTrue(context, kDoNotUpdateStats) ||
         ParameterIsTrue(parameters, kDoNotUpdateStats);
}

// A table on a file system that the server cannot reach is still a table.
std::optional<DirectoryUsage> TryMeasure(Warehouse& warehouse,
                                         const std::optional<Location>& directory) {
  if (!directory) return std::nullopt;
  try {
    return warehouse.Measure(*directory);
  } catch (const Error& error) {
    LOG_EVERY_N(WARNING, 100) << "Keeping the client's sizes: " << error.what();
    return std::nullopt;
  }
}

void SetBasicFlag(Parameters& parameters, bool accurate) {
  Accuracy accuracy = Accuracy::Read(parameters);
  accuracy.basic = accurate;
  accuracy.Write(parameters);
}

// Hive may answer queries only from figures that are both in its own form and current.
void ClearFlagsOfOtherSources(Parameters& parameters, const stored::Provenance& provenance) {
  if (provenance.rows == stored::Source::SPARK &&
      ReadCount(parameters, kSparkNumRows) != ReadCount(parameters, kNumRows)) {
    parameters.erase(kAccuracyParameter);
  }
  Accuracy accuracy = Accuracy::Read(parameters);
  bool cleared = provenance.rows != stored::Source::HIVE && std::exchange(accuracy.basic, false);
  for (const auto& [column, source] : provenance.columns) {
    cleared |= accuracy.columns.erase(column) > 0;
  }
  if (cleared) accuracy.Write(parameters);
}

}  // namespace

SizeRule RuleForNewObject(const Parameters& parameters, const Parameters& context,
                          bool directory_existed) {
  return directory_existed && !HasSizes(parameters) && !OptsOut(parameters, context)
             ? SizeRule::kMeasure
             : SizeRule::kKeep;
}

SizeRule RuleForAlteredTable(const Parameters& parameters, const Parameters& context) {
  return OptsOut(parameters, context) ? SizeRule::kKeep : SizeRule::kMeasure;
}

SizeRule RuleForAlteredPartition(const Parameters& stored, const Parameters& parameters,
                                 const Parameters& context, bool moved) {
  if (OptsOut(parameters, context)) return SizeRule::kKeep;
  const auto same = [&](const char* key) {
    return FindParameter(stored, key) == FindParameter(parameters, key);
  };
  if (moved || !HasSizes(parameters) || !same(kNumFiles) || !same(kTotalSize)) {
    return SizeRule::kMeasure;
  }
  return context.contains(kStatsGenerated) ? SizeRule::kReviewAccuracy : SizeRule::kKeep;
}

Reconciliation SettleParameters(Warehouse& warehouse, const ParameterWrite& write,
                                Parameters& parameters, stored::Provenance& provenance) {
  const int64_t now = NowSeconds();
  parameters.erase(kDoNotUpdateStats);
  if (ReadCount(parameters, kDdlTime).value_or(0) == 0) parameters[kDdlTime] = std::to_string(now);

  const bool by_task = FindParameter(write.context, kStatsGenerated) == "TASK";
  const bool newly_flagged =
      Accuracy::Read(parameters).basic && !Accuracy::Read(write.served).basic;
  std::optional<DirectoryUsage> usage;
  if (write.rule == SizeRule::kMeasure) usage = TryMeasure(warehouse, write.directory);
  if (usage) {
    parameters[kNumFiles] = std::to_string(usage->files);
    parameters[kTotalSize] = std::to_string(usage->bytes);
  }
  if (write.rule != SizeRule::kKeep) {
    if (by_task) {
      SetBasicFlag(parameters, true);
    } else {
      parameters.erase(kAccuracyParameter);
    }
  }

  const bool counted = newly_flagged || (by_task && provenance.rows != stored::Source::SPARK);
  const Reconciliation result =
      Reconcile(write.stored, write.served, parameters, provenance,
                {.bridge = write.bridge, .rows_counted = counted, .now = now});

  // Two cases need the true size although the client asked to keep its own: a claim that there
  // are no rows, and a new count beside an old size, which Spark would be given to plan with.
  const bool size_changed =
      ReadCount(parameters, kTotalSize) != ReadCount(write.stored, kTotalSize);
  if (usage || size_changed) provenance.measured_bytes = 0;
  const bool claims_empty =
      Accuracy::Read(parameters).basic && ReadCount(parameters, kNumRows) == 0;
  const bool size_is_old = write.bridge && result.rows_written && !size_changed &&
                           provenance.rows == stored::Source::HIVE;
  if (write.rule != SizeRule::kMeasure && (claims_empty || size_is_old)) {
    usage = TryMeasure(warehouse, write.directory);
    if (usage) provenance.measured_bytes = usage->bytes;
  }
  if (claims_empty && usage && usage->bytes > 0) parameters.erase(kAccuracyParameter);
  ClearContradictedAccuracy(parameters);
  ClearFlagsOfOtherSources(parameters, provenance);
  return result;
}

void ResetToEmpty(Parameters& parameters, stored::Provenance& provenance) {
  for (const char* key : {kNumRows, kRawDataSize, kNumFiles, kTotalSize}) parameters[key] = "0";
  parameters[kDdlTime] = std::to_string(NowSeconds());
  EraseSparkStats(parameters);
  Accuracy{.basic = true}.Write(parameters);
  stored::Provenance fresh;
  fresh.import_digest = provenance.import_digest;
  fresh.import_source = provenance.import_source;
  provenance = fresh;
}

}  // namespace statstore::catalog
