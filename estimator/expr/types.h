// What is sure about types, and about the comparisons that engines make between them. Engines
// convert the two sides of a comparison to one type, which can make different values equal: '1' and
// '01' both equal 1, and several large integers equal one double.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "estimator/expr/expression.h"
#include "stats/cell.h"

namespace statstore::estimator {

// Nothing if it is not sure. A string with a collation has no sure type.
using SureType = std::optional<ColumnType>;
using ColumnTypes = std::function<SureType(ColumnId)>;

SureType TypeOf(const Expr& bound, const ColumnTypes& columns);

// The type that holds the values of both, if they are of one kind and it changes none.
SureType CommonType(const SureType& a, const SureType& b);

// Whether a value of either type equals at most one value of the other.
bool AreAlike(const SureType& a, const SureType& b);

// Whether at most one value of the type equals `literal`.
bool EqualsOneValue(const SureType& type, const Value& literal);

// Whether one decimal type holds all the exact numbers that a condition names. Otherwise Spark
// rounds them before it compares.
bool DigitsFit(const Expr& condition, const ColumnTypes& columns);

}  // namespace statstore::estimator
