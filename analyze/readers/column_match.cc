#include "analyze/readers/column_match.h"

#include <algorithm>
#include <map>

#include "common/error.h"
#include "common/text.h"

namespace statstore::analyze {

std::vector<std::optional<int>> MatchColumns(const SplitRead& read,
                                             const std::vector<std::string>& names) {
  const Layout& layout = read.layout;
  const bool is_orc = layout.format == Layout::Format::kOrc;
  // Hive before version 2 did not write the names of ORC columns.
  const bool is_unnamed =
      is_orc && std::ranges::all_of(names, [](auto& name) { return name.starts_with("_col"); });
  std::multimap<std::string, int> named;
  for (const std::string& name : names) named.emplace(Lower(name), named.size());

  std::vector<std::optional<int>> places;
  for (const ScanColumn& column : read.columns) {
    std::optional<int> by_position;
    if (column.field < names.size()) by_position = static_cast<int>(column.field);
    std::optional<int> by_name;
    if (named.contains(column.name)) by_name = named.find(column.name)->second;
    const bool goes_by_position = is_unnamed || layout.by_position;
    if (!goes_by_position && named.count(column.name) > 1) {
      throw Error(ErrorCode::kInvalidInput, "several of its columns are named {}", column.name);
    }
    places.push_back(goes_by_position ? by_position : by_name);
    // Spark always goes by name, and Trino reads ORC by position.
    if (by_name == by_position || is_unnamed || !(is_orc || layout.by_position)) continue;
    read.doubt.Add(
        {fmt::format("the column {} has another name or place than in the table", column.name),
         !layout.by_position});
  }
  return places;
}

}  // namespace statstore::analyze
