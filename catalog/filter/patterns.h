// Users' patterns: of names, and of LIKE.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace statstore::catalog {

// A regular expression that must match the whole text, in time linear in it.
class Regex {
 public:
  // Throws kInvalidInput for a malformed expression.
  explicit Regex(const std::string& expression);
  bool Matches(std::string_view text) const;
  // The size of its program, to which the time of compiling it is proportional.
  int64_t steps() const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// Hive's name pattern: alternatives parted by "|", each a regular expression in which "*" is any
// run, ignoring case.
class NamePattern {
 public:
  explicit NamePattern(std::string_view pattern);
  bool Matches(std::string_view name) const;

 private:
  void Compile(std::string_view pattern);

  std::vector<Regex> alternatives_;
};

// SQL's LIKE: "%" is any run, "_" any character, and a backslash makes the next one literal.
Regex SqlLike(std::string_view pattern);

// LIKE in a partition filter. Spark and Hive before 4 write ".*" and "."; Hive 4 writes SQL's
// wildcards. A pattern with ".*" is of the first kind, and any other may use both.
Regex PartitionLike(std::string_view pattern);

}  // namespace statstore::catalog
