#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analyze/readers/reader.h"

namespace statstore::analyze {

inline constexpr std::string_view kUnusualValue =
    "has a value in a form that engines read differently";

// Gathers a batch's values of one column, and converts them from the type that the file has to the
// table's. As in Hive, a value that does not fit is NULL. Engines differ on most conversions, so
// those raise a doubt. Throws kInvalidInput for two types between which there is none.
class ColumnBuilder {
 public:
  // Both must outlive it.
  ColumnBuilder(const SplitRead& read, const ScanColumn& column);

  const ColumnType& type() const { return type_; }
  const Layout& layout() const { return read_.layout; }
  const std::string& spelled_type() const { return column_.spelled_type; }

  void AppendNull() { present_.push_back(0); }
  // For a row that lacks the column: its default, or NULL.
  void AppendMissing();
  void AppendBoolean(bool value);
  void AppendInteger(int64_t value);
  void AppendDouble(double value);
  void AppendDecimal(__int128 digits, int scale);
  // From big-endian two's complement digits.
  void AppendUnscaled(std::string_view digits, int scale);
  void AppendDate(int64_t days);
  // `nanos` are those beyond the microseconds, which a cell does not keep.
  void AppendTimestamp(int64_t micros, int64_t nanos = 0);
  // For a string or binary value of a Parquet, ORC or Avro file.
  void AppendBytes(std::string_view bytes);
  // Copies a string or binary value, and parses any other from Hive's text form.
  void AppendText(std::string_view text);
  // Appends NULL for text that is not a value of the type.
  void AppendMalformed(std::string_view text);
  // Appends NULL for a value that is too large for the type.
  void AppendMisfit();

  // `what` follows the column's name in a sentence.
  void RaiseDoubt(std::string_view what, bool hive_may_differ = true);

  // Valid until the next change.
  ColumnVector View();
  void Clear();

 private:
  void PushNumber(int64_t cell);
  void PushBytes(std::string_view cell);
  void PushString(std::string_view text);
  // `digits` are at the column's scale.
  void PushDecimal(__int128 digits);
  // Raises a doubt unless the column is of this kind, or was widened from it.
  void Expect(ValueKind kind) {
    if (kind != type_.kind && !IsWidenedFrom(kind))
      RaiseDoubt("has another type than in the table");
  }
  bool IsWidenedFrom(ValueKind kind) const;
  [[noreturn]] void RefuseConversion(std::string_view from) const;

  const SplitRead& read_;
  const ScanColumn& column_;
  const ColumnType type_;
  // Null for a table without snapshots.
  const FieldSource* const source_;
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
