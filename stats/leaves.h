// The leaves of struct columns, such as address.city, which get statistics as columns do.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"

namespace statstore {

// With the value "false", this table parameter leaves them out.
inline constexpr const char* kLeavesParameter = "statstore.leaves";
// Of one table.
inline constexpr size_t kMostLeaves = 100;

// A struct's field.
struct Member {
  // In its declared case.
  std::string name;
  size_t place = 0;
};

// A field of a primitive type that is inside structs only, and in no array or map.
struct Leaf {
  // In lower case, with dots between its parts.
  std::string name;
  std::string type;
  // Its struct's place among the table's columns, and the way down from there.
  size_t column = 0;
  std::vector<Member> path;
};

// As a name must be spelled inside "struct<...>".
std::string QuoteMember(std::string_view name);

// Appends those of one column, unless there are kMostLeaves already. `taken` holds the names that
// are not to be used, and gets the new ones.
void AppendLeaves(std::string_view name, std::string_view type, size_t column,
                  std::set<std::string>& taken, std::vector<Leaf>& leaves);

// Of columns that have a `name` and a `type`.
template <typename Column>
std::vector<Leaf> LeavesOf(const std::vector<Column>& columns) {
  std::set<std::string> taken;
  for (const Column& column : columns) {
    if (column.name.find('.') != std::string::npos) taken.insert(Lower(column.name));
  }
  std::vector<Leaf> leaves;
  for (size_t i = 0; i < columns.size(); ++i) {
    AppendLeaves(columns[i].name, columns[i].type, i, taken, leaves);
  }
  return leaves;
}

}  // namespace statstore
