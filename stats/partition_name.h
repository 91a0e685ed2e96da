// Partition names, such as "ds=2024-01-02/country=a%2Fb".
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "objects_types.h"
#include "stats/cell.h"
#include "warehouse/path_names.h"

namespace statstore::catalog {

using PartitionKeys = std::vector<wire::FieldSchema>;

// Throws kFailed unless there is one value for each key.
std::string MakePartitionName(const PartitionKeys& keys, const std::vector<std::string>& values);

// The unescaped keys and values. Throws kFailed for a malformed name.
std::vector<std::pair<std::string, std::string>> ParsePartitionName(std::string_view name);
std::vector<std::string> PartitionValuesOf(std::string_view name);

// The values as cells of their keys' types, which are NULL where they are not of them.
std::vector<std::optional<Cell>> PartitionCells(const PartitionKeys& keys, std::string_view name);

// The name as stored: with its keys in lower case. Any text is accepted.
std::string NormalizePartitionName(std::string_view name);

}  // namespace statstore::catalog
