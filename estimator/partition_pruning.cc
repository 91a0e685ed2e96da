#include "estimator/partition_pruning.h"

#include <algorithm>

#include "estimator/evaluate.h"

namespace statstore::estimator {
namespace {

// Engines differ on how they pad a char and how they widen a float.
bool ComparesReliably(const std::string& type) {
  return KindOfType(type) && !type.starts_with("char") && type != "float";
}

std::optional<Value> ReadPartitionValue(const std::optional<std::string>& text,
                                        const std::string& type) {
  if (!text) return Value{};
  return ComparesReliably(type) ? Value::Parse(*text, *KindOfType(type)) : std::nullopt;
}

}  // namespace

Pruning PlanPruning(const BoundPlan& scan, const std::vector<Expr>& conjuncts) {
  const auto& columns = scan.table->columns;
  const size_t first_key = columns.size() - scan.table->partition_key_count;
  const ColumnId first_key_id = scan.first_column + first_key;
  std::vector<std::string> types;
  for (size_t i = first_key; i < columns.size(); ++i) types.push_back(columns[i].type);

  Pruning pruning;
  for (const Expr& conjunct : conjuncts) {
    const auto read = ColumnsOf(conjunct);
    const bool only_keys = !read.empty() && read.front() >= first_key_id;
    const bool decided = only_keys && !AnyPart(conjunct, [&](const Expr& part) {
                           if (!part.is_column()) return !IsEvaluableStep(part);
                           return !ComparesReliably(types[part.column - first_key_id]);
                         });
    // A connective may rule a partition out through the parts that can be evaluated.
    if (decided || (only_keys && (conjunct.op == ExprOp::kOr || conjunct.op == ExprOp::kBetween))) {
      pruning.used.push_back(conjunct);
    }
    if (!decided) pruning.remaining.push_back(conjunct);
  }
  if (pruning.used.empty()) return pruning;

  pruning.keep = [tests = pruning.used, types,
                  first_key_id](std::span<const std::optional<std::string>> texts) {
    std::vector<std::optional<Value>> values(types.size());
    for (size_t i = 0; i < std::min(texts.size(), types.size()); ++i) {
      values[i] = ReadPartitionValue(texts[i], types[i]);
    }
    const ColumnReader read = [&](ColumnId column) { return values[column - first_key_id]; };
    return std::ranges::none_of(tests, [&](const Expr& test) {
      const auto outcome = Evaluate(test, read);
      return outcome && (outcome->is_null() || outcome == Value::Boolean(false));
    });
  };
  return pruning;
}

}  // namespace statstore::estimator
