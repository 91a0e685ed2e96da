// What the server does to the parameters of a table or partition that a client writes.
#pragma once

#include <optional>

#include "catalog/state/bridge.h"
#include "warehouse/warehouse.h"

namespace statstore::catalog {

inline constexpr const char* kDdlTime = "transient_lastDdlTime";

enum class SizeRule {
  kKeep,            // Sizes and the accuracy flag stay as sent.
  kReviewAccuracy,  // The flag is set if the client's task gathered statistics, else removed.
  kMeasure,         // The same, after listing the directory for numFiles and totalSize.
};

// `context` is always the call's EnvironmentContext.
SizeRule RuleForNewObject(const Parameters& parameters, const Parameters& context,
                          bool directory_existed);
SizeRule RuleForAlteredTable(const Parameters& parameters, const Parameters& context);
SizeRule RuleForAlteredPartition(const Parameters& stored, const Parameters& parameters,
                                 const Parameters& context, bool moved);

struct ParameterWrite {
  // Both are empty for a new object.
  const Parameters& stored;
  const Parameters& served;
  const Parameters& context;
  // Absent when the object has no files of its own, or they are known to be none.
  std::optional<Location> directory;
  SizeRule rule = SizeRule::kKeep;
  bool bridge = false;
};

// Turns `parameters` as sent into those to store: the DDL time, sizes, the accuracy flag and the
// bridge's echoes.
Reconciliation SettleParameters(Warehouse& warehouse, const ParameterWrite& write,
                                Parameters& parameters, stored::Provenance& provenance);

// Records that the object's files were deleted.
void ResetToEmpty(Parameters& parameters, stored::Provenance& provenance);

}  // namespace statstore::catalog
