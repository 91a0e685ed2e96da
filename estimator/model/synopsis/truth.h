// Evaluates conditions on coded columns, a dictionary entry at a time where it can.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "estimator/expr/expression.h"
#include "estimator/relation/synopsis_index.h"

namespace statstore::estimator {

// Ordered so that AND is the lower of two, and OR the higher.
enum class Truth : uint8_t { kFalse, kNull, kTrue };
using Truths = std::vector<Truth>;

Value CellToValue(const Cell& cell, const ColumnType& type);

// The entries of the dictionary that equal the literal, as a range. Nothing if they do not compare.
std::optional<std::pair<size_t, size_t>> FindEqual(const CodedColumn& column, const Value& literal);

// For a condition on this column alone: its truth for each code, NULL's included. Nothing if it
// cannot be evaluated.
std::optional<Truths> TruthByCode(const Expr& condition, const CodedColumn& column);

// Gives nothing for a column that is not there.
using ColumnFinder = std::function<std::optional<CodedColumn>(ColumnId)>;

// The truth in each of `rows` rows. Nothing if it cannot be evaluated.
std::optional<Truths> TruthByRow(const Expr& condition, const ColumnFinder& find, size_t rows);

}  // namespace statstore::estimator
