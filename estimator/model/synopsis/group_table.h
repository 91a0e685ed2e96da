#pragma once

#include <memory>

#include "estimator/model/synopsis/sampled_relation.h"

namespace statstore::estimator {

// The result of an aggregate as a table with a synopsis, for the operators above it. All its
// columns are derived ones.
class GroupTable {
 public:
  // `rows` is the estimate of its groups. Null if the kept rows cannot describe it.
  static std::unique_ptr<GroupTable> Of(SampledOperators& operators, const SampledRelation& input,
                                        const BoundPlan& aggregate, double rows);

  // `synopsis` has only its rows and weights.
  explicit GroupTable(Synopsis synopsis);

  // Valid while this lives.
  FilteredTable& table() { return table_; }

 private:
  const TableSchema schema_;
  const SynopsisIndex index_;
  FilteredTable table_;
};

}  // namespace statstore::estimator
