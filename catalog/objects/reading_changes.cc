#include "catalog/objects/reading_changes.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "catalog/core/schema.h"

namespace statstore::catalog {
namespace {

// Hive hands a table's parameters to the reader, which heeds those that start so.
bool IsReaderOption(const Parameters::value_type& parameter) {
  constexpr std::array<std::string_view, 19> kStarts{
      "avro.schema.",    "case.insensitive",    "dots.in.keys",      "escape",
      "field.delim",     "hive.serialization.", "ignore.malformed.", "input.regex",
      "json.",           "line.delim",          "mapping.",          "orc.force.",
      "parquet.column.", "quoteChar",           "separatorChar",     "serialization.",
      "skip.",           "textinputformat.",    "timestamp.formats"};
  return std::ranges::any_of(kStarts,
                             [&](auto start) { return parameter.first.starts_with(start); });
}

// Clients fill in the path and the default format as they write a table back.
bool IsTellingOption(const Parameters::value_type& option) {
  return option.first != kSerdePathKey &&
         (option.first != "serialization.format" || option.second != "1");
}

}  // namespace

bool ReadDifferently(const wire::StorageDescriptor& a, const wire::StorageDescriptor& b) {
  const auto telling = std::views::filter(IsTellingOption);
  return a.inputFormat != b.inputFormat ||
         a.serdeInfo.serializationLib != b.serdeInfo.serializationLib ||
         !std::ranges::equal(a.serdeInfo.parameters | telling, b.serdeInfo.parameters | telling);
}

bool ReadDifferently(const Parameters& a, const Parameters& b) {
  const auto options = std::views::filter(IsReaderOption);
  return !std::ranges::equal(a | options, b | options);
}

std::vector<std::string> MovedColumns(const std::vector<wire::FieldSchema>& old_columns,
                                      const std::vector<wire::FieldSchema>& new_columns) {
  std::map<std::string_view, size_t> places;
  for (const wire::FieldSchema& column : new_columns) places.emplace(column.name, places.size());
  std::vector<std::string> moved;
  for (size_t i = 0; i < old_columns.size(); ++i) {
    const auto found = places.find(old_columns[i].name);
    if (found != places.end() && found->second != i) moved.push_back(old_columns[i].name);
  }
  return moved;
}

}  // namespace statstore::catalog
