// A query as its author wrote it: tables and columns are still names, in lower case.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "estimator/expr/expression.h"

namespace statstore::estimator {

// A cross join is an inner join without a condition. Semi and anti joins return left rows.
enum class JoinType { kInner, kLeft, kRight, kFull, kSemi, kAnti };

constexpr bool PadsLeft(JoinType type) {
  return type == JoinType::kRight || type == JoinType::kFull;
}
constexpr bool PadsRight(JoinType type) {
  return type == JoinType::kLeft || type == JoinType::kFull;
}
constexpr bool ReturnsLeftOnly(JoinType type) {
  return type == JoinType::kSemi || type == JoinType::kAnti;
}

struct SelectItem {
  Expr expr;
  // Empty when the item has no AS.
  std::string name;
  // Set by ParseSelectItem, for the Plan that the item becomes a part of.
  std::string doubt;
};

// One operator. Plans are immutable, so an input may be shared, as a CTE is.
struct Plan {
  struct Scan {
    // Empty for the query's default database.
    std::string database;
    std::string table;
  };
  // Constant rows. A SELECT without FROM reads one row of no columns.
  struct Values {
    size_t rows = 1;
    size_t columns = 0;
    // A call such as explode(a), which makes the rows anew for each row that it is joined to.
    std::optional<Expr> generator;
  };
  struct Filter {
    PlanPtr input;
    Expr condition;
  };
  // A projection. It aggregates when it has groups, a HAVING or an aggregate among its items.
  struct Select {
    PlanPtr input;
    std::vector<SelectItem> items;
    // May also refer to items, by name or by position.
    std::vector<Expr> group_by;
    std::optional<Expr> having;
    // Order does not change an estimate, but its names are checked.
    std::vector<Expr> order_by;
    bool distinct = false;
    // With ROLLUP, CUBE or GROUPING SETS: each set's places in `group_by`.
    std::vector<std::vector<size_t>> grouping_sets;
    bool groups_by_all = false;
    std::optional<Expr> qualify;
  };
  struct Join {
    JoinType type = JoinType::kInner;
    PlanPtr left;
    PlanPtr right;
    std::optional<Expr> condition;
    std::vector<std::string> using_columns;
    bool natural = false;
    // For INTERSECT and EXCEPT: it compares all the columns by position, and NULL equals NULL.
    bool compares_rows = false;
    // With ALL, a right row answers for one left row only.
    bool counts_repeats = false;
  };
  struct Union {
    std::vector<PlanPtr> inputs;
    bool distinct = false;
  };
  struct Limit {
    PlanPtr input;
    std::optional<int64_t> count;
    int64_t offset = 0;
  };
  // Gives the input's columns a new qualifier, and the first of them new names.
  struct Alias {
    PlanPtr input;
    std::string qualifier;
    std::vector<std::string> columns;
  };

  std::variant<Scan, Values, Filter, Select, Join, Union, Limit, Alias> op;
  // Why an engine may read the text of this plan differently. Empty if none does.
  std::string doubt;
  // As in PostgresSql.
  bool writes = false;
  std::vector<std::string> double_quoted;
};

template <typename Operator>
PlanPtr MakePlan(Operator op) {
  return std::make_shared<const Plan>(Plan{std::move(op)});
}

}  // namespace statstore::estimator
