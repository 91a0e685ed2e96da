// What the estimator answers, and why.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace statstore::estimator {

enum class Model {
  kDefault,
  // The formulas of Hive's cost-based optimizer.
  kHive,
};

// How one operator's rows were found.
struct Reasoning {
  std::string rule;
  // The figures used, and where they came from.
  std::vector<std::string> inputs;
  // Whether a fixed assumption stood in for statistics, here or in an operator beneath.
  bool guess = false;

  // Ignores a repeat, and stops recording once there is more than a person would read.
  void Cite(std::string input);
  void Guess(const std::string& assumption);
};

struct EstimateNode {
  std::string operation;
  // Finite and not negative.
  double rows = 0;
  std::optional<double> upper_bound;
  Reasoning reasoning;
  std::vector<EstimateNode> children;
};

// Each is a database and a table.
using TableNames = std::set<std::pair<std::string, std::string>>;

// The join of some of a larger join's inputs.
struct Subjoin {
  // As in the join order.
  std::vector<std::string> tables;
  double rows = 0;
  std::optional<double> upper_bound;
};

struct Estimate {
  EstimateNode root;
  // Set only when the query's structure and the statistics of `exact_tables` guarantee it.
  std::optional<double> upper_bound;
  TableNames exact_tables;
  // For the largest inner join of three inputs or more.
  std::vector<std::string> join_order;
  std::vector<std::string> warnings;
  // Of the largest inner join, from EstimateSubjoins.
  std::vector<Subjoin> subjoins;
};

// Strongest first.
enum class Evidence { kProved, kDeclared, kLikely };

// No two rows agree on all the columns, unless one of those is NULL.
struct UniqueKey {
  // Output names. None means that the query returns at most one row.
  std::vector<std::string> columns;
  Evidence evidence = Evidence::kLikely;
  bool nullable = true;
  std::string reason;
};

struct UniqueKeys {
  // Shortest first.
  std::vector<UniqueKey> keys;
  // What may have hidden a key, or casts doubt on one.
  std::vector<std::string> notes;
  // Those whose statistics a proof may rest on.
  TableNames exact_tables;
};

// An indented tree, one operator to a paragraph, followed by the advice.
std::string RenderEstimate(const Estimate& estimate);

// A count or a share, with no more digits than mean something: "1,200", "2.5", "0.00125".
std::string FormatFigure(double figure);

}  // namespace statstore::estimator
