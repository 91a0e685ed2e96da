#include "stats/partition_name.h"

#include "common/error.h"
#include "common/text.h"

namespace statstore::catalog {

std::string MakePartitionName(const PartitionKeys& keys, const std::vector<std::string>& values) {
  if (keys.empty() || keys.size() != values.size()) {
    throw Error(ErrorCode::kFailed,
                "Invalid partition key & values: the table has {} partition keys, and {} values "
                "were given",
                keys.size(), values.size());
  }
  std::string name;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i > 0) name += '/';
    name += EscapePathName(keys[i].name) + '=';
    name += values[i].empty() ? std::string(kDefaultPartition) : EscapePathName(values[i]);
  }
  return name;
}

std::vector<std::pair<std::string, std::string>> ParsePartitionName(std::string_view name) {
  std::vector<std::pair<std::string, std::string>> pairs;
  if (name.empty()) return pairs;
  for (const std::string_view segment : Split(name, '/')) {
    const size_t mark = segment.find('=');
    if (mark == 0 || mark == std::string_view::npos) {
      throw Error(ErrorCode::kFailed, "Partition name is invalid. {}", name);
    }
    pairs.emplace_back(UnescapePathName(segment.substr(0, mark)),
                       UnescapePathName(segment.substr(mark + 1)));
  }
  return pairs;
}

std::vector<std::string> PartitionValuesOf(std::string_view name) {
  std::vector<std::string> values;
  for (auto& [key, value] : ParsePartitionName(name)) values.push_back(std::move(value));
  return values;
}

std::vector<std::optional<Cell>> PartitionCells(const PartitionKeys& keys, std::string_view name) {
  const std::vector<std::string> values = PartitionValuesOf(name);
  std::vector<std::optional<Cell>> cells(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    if (values.at(i) == kDefaultPartition) continue;
    cells[i] = ParseCell(values[i], ColumnType::Parse(keys[i].type).value_or(ColumnType()));
  }
  return cells;
}

std::string NormalizePartitionName(std::string_view name) {
  std::string normal;
  for (const std::string_view segment : Split(name, '/')) {
    const size_t mark = std::min(segment.find('='), segment.size());
    normal += EscapePathName(Lower(UnescapePathName(segment.substr(0, mark))));
    normal.append(segment.substr(mark)).append("/");
  }
  normal.pop_back();
  return normal;
}

}  // namespace statstore::catalog
