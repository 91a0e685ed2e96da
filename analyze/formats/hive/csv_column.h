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

  // Takes the user's type, unless that is empty. Throws kInvalidInput if it would lose values.
  void Declare(std::string_view name, const std::string& type);

  // Hive's name for it.
  std::string type() const;
  // Whether every value was a missing one.
  bool empty() const { return forms_ == 0 && null_marker_.empty(); }
  // Whether `text` could be one of the values of a column that is not a string.
  bool Holds(std::string_view text) const;
  // Whether Hive reads some value as NULL that Spark can read.
  bool needs_spark() const;
  // Why the type may not be what the user expects.
  // Where commas are decimal marks, files have another delimiter.
  std::optional<std::string> Note(std::string_view name, bool may_have_decimal_commas) const;

 private:
  void ObserveDigits(std::string_view number);
  std::string InferredType() const;

  std::string declared_;
  // A bit for each form of value that was seen.
  unsigned forms_ = 0;
  bool needs_spark_ = false;
  // Of the numbers without an exponent: the most digits before and after the point, and the largest
  // magnitude.
  int whole_digits_ = 0;
  int fraction_digits_ = 0;
  double largest_ = 0;
  // Without the zeros at either end: the most digits in all, and after the point.
  int significant_digits_ = 0;
  int needed_places_ = 0;
  // Whether each point could also part thousands, as in 12.500.
  bool points_may_group_ = true;
  // Whether some fraction ends in a zero that no printer of doubles would write, as in 1.50.
  bool has_fixed_point_ = false;
  // The first value such as NA, and the first that no type holds.
  std::string null_marker_;
  std::string first_text_;
  int64_t typed_values_ = 0;
  int64_t figure_values_ = 0;
  int64_t word_values_ = 0;
};

}  // namespace statstore::analyze
