// Rewrites the statements and clauses that PostgreSQL's grammar lacks, token by token.
#pragma once

#include <string_view>
#include <vector>

#include "estimator/sql/lexer.h"

namespace statstore::estimator {

// Names that stand for those clauses in the rewritten query. Users' names are in lower case.
//
//   GROUP BY ALL                         GROUP BY "ALL"
//   GROUP BY a, b WITH ROLLUP            GROUP BY a, b, "ROLLUP", and so for CUBE
//   GROUP BY a, b GROUPING SETS (a, b)   GROUP BY a, b, "SETS", GROUPING SETS (a, b)
//   QUALIFY c                            WINDOW "QUALIFY" AS (PARTITION BY c)
//   a DIV b                              a / "DIV" / b
inline constexpr std::string_view kAllMarker = "ALL";
inline constexpr std::string_view kRollupMarker = "ROLLUP";
inline constexpr std::string_view kCubeMarker = "CUBE";
inline constexpr std::string_view kSetsMarker = "SETS";
inline constexpr std::string_view kQualifyMarker = "QUALIFY";
inline constexpr std::string_view kDivMarker = "DIV";

// Leaves the query of a CREATE ... AS or an INSERT. Returns false for any other statement.
bool StripWrite(std::vector<SqlToken>& tokens);

// Text that it adds becomes symbols, which are passed on as they are.
std::vector<SqlToken> RewriteClauses(const std::vector<SqlToken>& tokens);

// `words` has a space before and after each word.
bool IsOneOf(const SqlToken& token, std::string_view words);

}  // namespace statstore::estimator
