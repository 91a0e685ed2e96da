#include "catalog/objects/size_rules.h"

#include "catalog/core/table_transaction.h"
#include "stats/basic_stats.h"

namespace statstore::catalog {
namespace {

constexpr const char* kStatsGenerated = "STATS_GENERATED";

bool HasSizes(const Parameters& parameters) {
  return parameters.contains(kNumFiles) && parameters.contains(kTotalSize);
}

bool OptsOut(const Parameters& parameters, const Parameters& context) {
  return ParameterIsTrue(context, kDoNotUpdateStats) ||
         ParameterIsTrue(parameters, kDoNotUpdateStats);
}

}  // namespace

bool IsCountedByTask(const Parameters& context) {
  return FindParameter(context, kStatsGenerated) == "TASK";
}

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

event::ParametersWritten WriteOf(Warehouse& warehouse, bool bridged, Parameters sent,
                                 const Parameters& context, SizeRule rule,
                                 const std::optional<Location>& directory) {
  const bool lists = rule == SizeRule::kMeasure;
  return {.sent = std::move(sent),
          .bridged = bridged,
          .by_task = IsCountedByTask(context),
          .doubts_flag = rule != SizeRule::kKeep,
          .was_listed = lists,
          .listing = lists ? TryMeasure(warehouse, directory) : std::nullopt};
}

}  // namespace statstore::catalog
