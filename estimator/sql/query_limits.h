// Queries come from the network. These limits bound the stack, memory and time that one can take.
#pragma once

#include <cstddef>

namespace statstore::estimator {

inline constexpr size_t kMaxSqlBytes = 1 << 20;
inline constexpr size_t kMaxSqlTokens = 100'000;
// Tokens other than literals and commas. libpg_query recurses without a check, and every level of
// its tree takes one of these.
inline constexpr size_t kMaxSqlWords = 20'000;
inline constexpr size_t kMaxParentheses = 200;
// Hive's longest column name.
inline constexpr size_t kMaxNameBytes = 767;
// Levels of the syntax tree, and of operators and expressions once views and CTEs are expanded.
inline constexpr size_t kMaxDepth = 1'000;
inline constexpr size_t kMaxViewDepth = 32;
// Once views and CTEs are expanded.
inline constexpr size_t kMaxOperators = 1'000;
inline constexpr size_t kMaxColumnsAndTerms = 200'000;
// Of one GROUP BY, once its ROLLUP and CUBE are expanded.
inline constexpr size_t kMaxGroupingSets = 256;
// That one call lists.
inline constexpr size_t kMaxSubjoins = 4'096;
// Joins multiply keys. Beyond this many, the longest are forgotten.
inline constexpr size_t kMaxKeys = 256;
// Row counts saturate here, so that the product of two is still finite.
inline constexpr double kMaxRows = 1e100;

}  // namespace statstore::estimator
