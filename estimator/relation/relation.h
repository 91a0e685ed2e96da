// What is known about the rows that an operator produces. All models share these types.
#pragma once

#include <any>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "estimator/expr/expression.h"
#include "estimator/plan/stats_source.h"
#include "estimator/relation/answer.h"
#include "estimator/relation/distribution.h"

namespace statstore::estimator {

// How many values a column has, NULL aside. `base` >= `domain` >= `present`.
struct DistinctCounts {
  // Before any filter.
  double base = 1;
  // Those that conditions on the column itself allow.
  double domain = 1;
  // Those still in the rows, after conditions on other columns too.
  double present = 1;

  static DistinctCounts Of(double count) { return {count, count, count}; }
};

struct ColumnEstimate {
  // For people: "orders.id", or an expression.
  std::string name;
  std::string source;
  std::optional<ValueKind> kind;
  std::optional<DistinctCounts> distinct;
  // Set when `distinct` is only a ceiling, as for the result of an unknown function.
  bool distinct_is_guess = false;
  std::optional<double> null_share;
  bool nullable = true;
  Distribution::Ptr distribution;

  // The scan that the column comes from, if any, and its place in the table.
  struct Origin {
    const TableSchema* table = nullptr;
    size_t position = 0;
    // The same for all the columns of one scan.
    ColumnId scan = 0;
    // The rows that the statistics describe, and how many of them may still be present.
    double rows = 0;
    double surviving_rows = 0;
    // Whether the statistics leave out pruned partitions.
    bool pruned = false;
    const ColumnStats* stats = nullptr;
    // Of the whole table.
    const SynopsisIndex* synopsis = nullptr;
  };
  std::optional<Origin> origin;
  // Set when `nullable` is false only by a constraint, or by statistics that may be out of date.
  bool not_null_is_assumed = false;
  // Of a rank within a window: the share of the rows that have the rank 1.
  std::optional<double> first_share;
  bool is_row_number = false;

  bool IsProvedNotNull() const { return !nullable && !not_null_is_assumed; }
  // For a column whose NULLs an operator removes.
  void RuleOutNull() { nullable = not_null_is_assumed = false; }
  double NonNullShare() const { return 1 - null_share.value_or(0); }
  // One line of the figures above, to cite.
  std::string Summary() const;
};

// The estimates of all the columns of a query. A column flows up one path of the plan, so each
// operator updates its columns in place.
class ColumnTable {
 public:
  // `types` are those of the BoundQuery. Without them, no type is sure.
  explicit ColumnTable(size_t count, std::vector<std::optional<ColumnType>> types = {});

  ColumnEstimate& operator[](ColumnId column) { return columns_[column]; }
  const ColumnEstimate& operator[](ColumnId column) const { return columns_[column]; }

  // The estimate of a bound expression's values.
  ColumnEstimate Describe(const Expr& expr) const;

  // Records that two columns are equal in every row from here on.
  void Equate(ColumnId a, ColumnId b);
  // The one column that stands for all those equal to `column`.
  ColumnId Representative(ColumnId column) const;

  const std::optional<ColumnType>& SureType(ColumnId column) const { return types_[column]; }
  // Whether equal values of the two are sure to be the same value. Text compared with a number is
  // not: '1' and '01' both equal 1.
  bool AreAlike(ColumnId a, ColumnId b) const;

 private:
  ColumnEstimate DescribeCall(const Expr& call) const;

  std::vector<ColumnEstimate> columns_;
  std::vector<std::optional<ColumnType>> types_;
  // A union-find forest, which lookups flatten.
  mutable std::vector<ColumnId> equal_to_;
};

struct Key {
  // Ascending representatives.
  std::vector<ColumnId> columns;
  Evidence evidence = Evidence::kLikely;
  std::string reason;
  // How many values the key had where it arose, before later filters.
  double population = 1;
  // A group that the user had checked is listed even if a part of it is a key.
  bool requested = false;
};

// Guaranteed limits on how often some columns' values repeat, NULL aside.
struct KeyFrequency {
  std::vector<ColumnId> columns;
  // The highest count of a value, and the root of the sum of the counts' squares.
  double most = HUGE_VAL;
  double norm = HUGE_VAL;
  // Of a single column: its type, and how many values it has.
  std::optional<ColumnType> type;
  double values = HUGE_VAL;
};

struct Relation {
  double rows = 0;
  // Those that the query reads, ascending.
  std::vector<ColumnId> columns;
  std::vector<Key> keys;
  // The columns that a filter has fixed to one value.
  std::vector<ColumnId> fixed;
  std::optional<double> upper_bound;
  std::vector<KeyFrequency> frequencies;

  // Set while there are only filters and projections over one scan.
  struct ScanChain {
    double scan_rows = 0;
    // Kept by the Hive model alone: the columns that the filters test.
    std::vector<ColumnId> filtered;
  };
  std::optional<ScanChain> chain;
  // Whatever else the model knows of these rows. Projections keep it.
  std::any model_state;

  bool Has(ColumnId column) const;
};

// A bit for each table of a join.
using TableSet = uint32_t;
constexpr bool Holds(TableSet set, size_t table) { return (set >> table & 1) != 0; }

// What a model knows of the joins of some of a larger join's inputs. Either may be null.
struct SubjoinModel {
  std::function<double(TableSet)> rows;
  std::function<std::optional<double>(TableSet)> bound;
};

// Updates `column` for a random choice of `kept` out of `rows` rows.
void Thin(ColumnEstimate& column, double rows, double kept);

// Adds `rows` rows of `column` to the `rows_so_far` that `merged` describes.
void AppendToUnion(ColumnEstimate& merged, double rows_so_far, const ColumnEstimate& column,
                   double rows);

// The chance that at least one of `trials` succeeds.
double ChanceOfAny(double chance, double trials);

// Less than a row becomes one, unless the statistics rule out every row.
inline double AtLeastOneRow(double rows) { return rows > 0 && rows < 1 ? 1 : rows; }

}  // namespace statstore::estimator
