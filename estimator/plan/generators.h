// The functions that return several rows for each that they are given, such as explode.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "estimator/plan/plan.h"

namespace statstore::estimator {

bool IsGenerator(std::string_view function);
// Whether the plan is a generator, whose arguments may read what it is joined to.
bool ReadsItsLeft(const Plan& plan);

// The names of its columns, unless an alias gives others. `count` is how many the alias names.
std::vector<std::string> GeneratedColumns(const Expr& call, size_t count);

// Whether the bound call makes just the columns that GeneratedColumns gives it unasked.
bool HasKnownWidth(const Expr& call, const std::set<ColumnId>& maps);

// For each row, if the bound call itself tells.
std::optional<int64_t> GeneratedRows(const Expr& call);

}  // namespace statstore::estimator
