// SELECT count(*), count(a), min(a), max(a) FROM t [WHERE partition filter], from synopses.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimator/plan/bound_plan.h"

namespace statstore::estimator {

class ExactAnswer {
 public:
  struct Field {
    std::string name;
    // Absent for NULL.
    std::optional<std::string> text;
    bool is_number = false;
  };

  // Throws kUnsupported, saying why, for a query of another form.
  ExactAnswer(const Plan& plan, SchemaSource& source, const std::string& default_database);

  const TableSchema& table() const { return *scan_->table; }
  // Whether the query reads a partition. Throws kUnsupported if that cannot be told for certain.
  PartitionPredicate Filter() const;

  // Forgets what was added.
  void Reset();
  // Takes the synopsis of each partition that the query reads. These two throw kUnsupported if a
  // figure is not known exactly.
  void Add(const Synopsis& partition);
  std::vector<Field> Finish() const;

 private:
  struct Aggregate {
    ColumnId id = 0;
    std::string function;
    // Null for count(*).
    const TableSchema::Column* column = nullptr;
    int64_t count = 0;
    std::optional<Cell> extreme;
  };

  void ReadAggregate(const ComputedColumn& computed);

  BoundQuery query_;
  const BoundPlan* scan_ = nullptr;
  std::vector<Expr> conditions_;
  std::vector<Aggregate> aggregates_;
};

}  // namespace statstore::estimator
