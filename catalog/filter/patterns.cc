#include "catalog/filter/patterns.h"

#include <re2/re2.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"

namespace statstore::catalog {
namespace {

constexpr size_t kMaxAlternatives = 10'000;

Regex CompileLike(std::string_view pattern, bool sql_wildcards, bool dot_wildcards) {
  std::string expression = "(?s)";
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (dot_wildcards && c == '.') {
      const bool run = pattern.substr(i).starts_with(".*");
      expression += run ? ".*" : ".";
      if (run) ++i;
    } else if (sql_wildcards && (c == '%' || c == '_')) {
      expression += c == '%' ? ".*" : ".";
    } else {
      if (sql_wildcards && c == '\\' && i + 1 < pattern.size()) ++i;
      expression += RE2::QuoteMeta(std::string(1, pattern[i]));
    }
  }
  return Regex(expression);
}

}  // namespace

Regex::Regex(const std::string& expression)
    : compiled_(std::make_shared<RE2>(expression, RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw Error(ErrorCode::kInvalidInput, "malformed pattern: {}", compiled_->error());
  }
}

bool Regex::Matches(std::string_view text) const {
  return RE2::FullMatch({text.data(), text.size()}, *compiled_);
}

NamePattern::NamePattern(std::string_view pattern) {
  if (std::ranges::count(pattern, '|') >= static_cast<int64_t>(kMaxAlternatives)) {
    throw Error(ErrorCode::kInvalidInput, "a pattern may have at most {} alternatives",
                kMaxAlternatives);
  }
  for (const std::string_view alternative : Split(Trim(pattern), '|')) {
    std::string expression = "(?is)";
    for (const char c : alternative) {
      if (c == '*') expression += '.';
      expression += c;
    }
    alternatives_.emplace_back(expression);
  }
}

bool NamePattern::Matches(std::string_view name) const {
  return std::ranges::any_of(alternatives_, [&](const Regex& one) { return one.Matches(name); });
}

Regex SqlLike(std::string_view pattern) {
  return CompileLike(pattern, /*sql_wildcards=*/true, /*dot_wildcards=*/false);
}

Regex PartitionLike(std::string_view pattern) {
  return CompileLike(pattern, /*sql_wildcards=*/pattern.find(".*") == std::string_view::npos,
                     /*dot_wildcards=*/true);
}

}  // namespace statstore::catalog
