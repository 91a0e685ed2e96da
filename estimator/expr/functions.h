// The built-in functions that are understood. Any other might be an aggregate, or might return
// several rows for each that it is given.
#pragma once

#include <optional>
#include <string_view>

namespace statstore::estimator {

// What is sure about the type of a function's result, in every engine.
enum class ResultType {
  kUnknown,
  kBoolean,
  kInteger,
  kDouble,
  kDate,
  kTimestamp,
  kText,        // It takes its collation from the arguments.
  kFirst,       // That of the first argument.
  kCommon,      // That which all the arguments have.
  kArithmetic,  // An integer, if all the arguments are.
};

// Nothing unless `name` is a function or operator that gives one value for each row.
std::optional<ResultType> FindScalarFunction(std::string_view name);
std::optional<ResultType> FindAggregateFunction(std::string_view name);

}  // namespace statstore::estimator
