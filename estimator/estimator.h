// Row counts and unique keys of a query, from statistics alone.
//
// The functions keep no state and may run on many threads at once. They throw Error: kNotFound for
// an unknown table or one without a row count, kInvalidInput for a bad name or an exceeded limit,
// and kUnsupported for a view whose SQL is not covered. ParseQuery makes plans from SQL.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "estimator/model/synopsis/alignment.h"
#include "estimator/plan/plan.h"
#include "estimator/plan/stats_source.h"
#include "estimator/relation/answer.h"

namespace statstore::estimator {

struct Options {
  // For tables that are named without one. In lower case.
  std::string database = "default";
  Model model = Model::kDefault;
  // Their statistics are still used for estimates, but not for proofs or bounds.
  TableNames changed_tables;
  // May be null.
  AlignmentCache* alignments = nullptr;
  // For sub-joins: as in EstimatorRequest. The aliases are in lower case.
  std::set<std::string> join_inputs;
  std::optional<size_t> most_subjoins;
};

Estimate EstimateRows(const Plan& plan, StatsSource& source, const Options& options = {});

// The same with `subjoins`, and without a join order. It takes less care over each join.
Estimate EstimateSubjoins(const Plan& plan, StatsSource& source, const Options& options = {});

// A missing row count is an error here only when no key is found without it.
UniqueKeys FindUniqueKeys(const Plan& plan, StatsSource& source, const Options& options = {});

}  // namespace statstore::estimator
