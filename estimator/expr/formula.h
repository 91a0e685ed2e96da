// Computes expressions for estimates, many times over. It follows Spark where engines differ, so no
// promise may rest on it. Evaluate is for promises.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "estimator/expr/datum.h"
#include "estimator/expr/expression.h"

namespace statstore::estimator {

class Formula {
 public:
  // Nothing if it has a function or a subquery that cannot be computed.
  static std::optional<Formula> Of(const Expr& expr);

  // Those that it reads, ascending.
  const std::vector<ColumnId>& columns() const { return columns_; }
  // `row` has the values of those. Not safe for concurrent use.
  const Datum& operator()(std::span<const Datum> row) const { return root_(row); }

  // What it returns is valid until its next call.
  using Node = std::function<const Datum&(std::span<const Datum>)>;

 private:
  std::vector<ColumnId> columns_;
  Node root_;
};

// With a literal for each part that reads no column, such as `current_date - INTERVAL 7 DAY`.
Expr FoldConstants(Expr expr);

}  // namespace statstore::estimator
