// How a Formula computes Spark's and Trino's scalar functions.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "estimator/expr/datum.h"
#include "estimator/expr/expression.h"

namespace statstore::estimator {

// A call's arguments. An accessor converts as SQL would, and gives 0 for what does not convert.
class Arguments {
 public:
  explicit Arguments(std::span<const Datum* const> values) : values_(values) {}

  size_t size() const { return values_.size(); }
  const Datum& operator[](size_t i) const { return *values_[i]; }
  std::string Text(size_t i) const { return values_[i]->ToText(); }
  long double Number(size_t i) const { return values_[i]->As(ValueKind::kFloating).number; }
  // Small enough for positions and for calendar arithmetic.
  int Count(size_t i) const {
    return static_cast<int>(std::clamp(values_[i]->As(ValueKind::kInteger).number, -1e8L, 1e8L));
  }

 private:
  std::span<const Datum* const> values_;
};

struct ScalarFunction {
  size_t fewest_args = 1;
  size_t most_args = 1;
  std::function<Datum(Arguments)> compute;
  // Otherwise it returns NULL when an argument is NULL.
  bool takes_null = false;
  // Set if it first reads a unit, a format or a pattern, which must be a literal. Gives `compute`,
  // or null for one that it does not know.
  std::function<std::function<Datum(Arguments)>(std::span<const Expr>)> prepare;
};

using ScalarFunctions = std::multimap<std::string_view, ScalarFunction>;

// Nothing unless it can be computed for these arguments.
std::optional<ScalarFunction> FindComputation(std::string_view name, std::span<const Expr> args);
// Whether it can be for some.
bool HasComputation(std::string_view name);

// `names` has spaces between its synonyms.
void Define(ScalarFunctions& functions, std::string_view names, const ScalarFunction& function);
void DefineTextFunctions(ScalarFunctions& functions);
void DefineTimeFunctions(ScalarFunctions& functions);

}  // namespace statstore::estimator
