#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace statstore::analyze {

// Finds the narrowest type that holds a CSV column's values. Text that a type would change, such
// as 007, makes the column a string.
class CsvColumn {
 public:
  void Observe(std::string_view value);

  // Hive's name for it.
  std::string type() const;
  // Whether every value was a missing one.
  bool empty() const { return forms_ == 0 && null_marker_.empty(); }
  // Whether `text` could be one of the values of a column that is not a string.
  bool Holds(std::string_view text) const;
  // Whether Hive reads some value as NULL that Spark can read.
  bool needs_spark() const { return needs_spark_ && type() != "string"; }
  // Why the type may not be what the user expects.
  std::optional<std::string> Note(std::string_view name) const;

 private:
  // A bit for each form of value that was seen.
  unsigned forms_ = 0;
  bool needs_spark_ = false;
  // The first value such as NA, and the first that no type holds.
  std::string null_marker_;
  std::string first_text_;
  int64_t typed_values_ = 0;
  int64_t figure_values_ = 0;
  int64_t word_values_ = 0;
};

}  // namespace statstore::analyze
