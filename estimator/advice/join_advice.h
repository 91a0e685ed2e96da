// What a user should know of a query's joins beside their size.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "estimator/relation/join_condition.h"

namespace statstore::estimator {

// The inputs of inner joins that follow one another, and so can be done in any order.
struct JoinNest {
  struct Input {
    std::string name;
    double rows;
    std::vector<ColumnId> columns;
    std::optional<double> upper_bound;
    std::vector<KeyFrequency> frequencies;

    static Input Of(std::string name, const Relation& relation);
  };
  struct Edge {
    // A bit for each input that it reads.
    TableSet inputs;
    double selectivity;
    // Set if it makes two columns equal, so that their frequencies bound the join.
    std::optional<std::pair<ColumnId, ColumnId>> equated;
  };

  // `selectivity` is that of all the conditions together. `sorted` points into those.
  static JoinNest Join(const JoinNest& left, const JoinNest& right,
                       const std::vector<Expr>& conditions, double selectivity,
                       const JoinCondition& sorted = {});

  // Takes the conditions as independent.
  double Rows(TableSet within) const;

  // The order, adding one input at a time, in which the results before the last have the fewest
  // rows in all. It has no cross product that can be avoided.
  std::vector<std::string> BestOrder(const std::function<double(TableSet)>& rows) const;

  std::vector<Input> inputs;
  std::vector<Edge> edges;
};

inline constexpr size_t kMostOrderedInputs = 12;
// A nest with more has lost its edges.
inline constexpr size_t kMostNestedInputs = 31;

// Says so if keys repeat on both sides, and names keys that hold much of a table.
void WarnOfJoin(const JoinCondition& condition, const BySide<Relation>& inputs,
                const ColumnTable& columns, std::vector<std::string>& warnings);

}  // namespace statstore::estimator
