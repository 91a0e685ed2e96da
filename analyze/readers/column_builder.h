#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analyze/readers/batch.h"

namespace statstore::analyze {

// Gathers a batch's values of one column, and converts them from the type that the file has to the
// table's. As in Hive, a value that does not fit is NULL. Throws kInvalidInput for two types
// between which there is no conversion.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(const ColumnType& type);

  const ColumnType& type() const { return type_; }

  void AppendNull() { present_.push_back(0); }
  void AppendBoolean(bool value);
  void AppendInteger(int64_t value);
  void AppendDouble(double value);
  void AppendDecimal(__int128 digits, int scale);
  void AppendDate(int64_t days);
  void AppendTimestamp(int64_t micros);
  // Copies a string or binary value, and parses any other from Hive's text form.
  void AppendText(std::string_view text);

  // Valid until the next change.
  ColumnVector View();
  void Clear();

 private:
  void PushNumber(int64_t cell);
  void PushBytes(std::string_view cell);
  void PushString(std::string_view text);
  // `digits` are at the column's scale.
  void PushDecimal(__int128 digits);
  [[noreturn]] void RefuseConversion(std::string_view from) const;

  const ColumnType type_;
  // The first magnitude that a decimal column cannot hold.
  const __int128 decimal_limit_;
  std::vector<uint8_t> present_;
  std::vector<int64_t> numbers_;
  // The cells that are bytes, end to end, and where each one ends.
  std::string bytes_;
  std::vector<size_t> ends_;
  std::vector<std::string_view> views_;
};

}  // namespace statstore::analyze
