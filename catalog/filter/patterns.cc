#include "catalog/filter/patterns.h"

#include <re2/re2.h>

#include <algorithm>

#include "common/call_context.h"
#include "common/error.h"
#include "common/priority.h"
#include "common/text.h"

namespace statstore::catalog {
namespace {

constexpr size_t kMaxAlternatives = 10'000;
constexpr size_t kLongestCheapPattern = 256;
// A character of a plain name takes one or two, and a class such as \pL over a thousand.
constexpr int64_t kMaxPatternSteps = 1'000'000;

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

Regex::Regex(const std::string& expression) {
  CallContext::Current().Check();
  compiled_ = std::make_shared<RE2>(expression, RE2::Quiet);
  if (!compiled_->ok()) {
    throw Error(ErrorCode::kInvalidInput, "malformed pattern: {}", compiled_->error());
  }
}

bool Regex::Matches(std::string_view text) const {
  return RE2::FullMatch({text.data(), text.size()}, *compiled_);
}

int64_t Regex::steps() const { return compiled_->ProgramSize(); }

NamePattern::NamePattern(std::string_view pattern) {
  if (std::ranges::count(pattern, '|') >= static_cast<int64_t>(kMaxAlternatives)) {
    throw Error(ErrorCode::kInvalidInput, "a pattern may have at most {} alternatives",
                kMaxAlternatives);
  }
  // Only repetition and Unicode's classes make a short pattern costly.
  if (pattern.size() <= kLongestCheapPattern && pattern.find_first_of("{\\") == std::string::npos) {
    Compile(pattern);
  } else {
    RunAtLowPriority([&] { Compile(pattern); });
  }
}

void NamePattern::Compile(std::string_view pattern) {
  int64_t steps = 0;
  for (const std::string_view alternative : Split(Trim(pattern), '|')) {
    std::string expression = "(?is)";
    for (const char c : alternative) {
      if (c == '*') expression += '.';
      expression += c;
    }
    steps += alternatives_.emplace_back(expression).steps();
    if (steps > kMaxPatternSteps) {
      throw Error(ErrorCode::kInvalidInput,
                  "the pattern is too complex: it compiles to more than {} steps",
                  kMaxPatternSteps);
    }
  }
}

bool NamePattern::Matches(std::string_view name) const {
  CallContext::Current().Check();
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
