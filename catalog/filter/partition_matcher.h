#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/filter/filter.h"
#include "catalog/filter/patterns.h"
#include "objects_types.h"
#include "stats/partition_name.h"
#include "storage/key_range.h"

namespace statstore::catalog {

using PartitionKeys = std::vector<wire::FieldSchema>;

// Each of the partition's values as bytes that sort as the key's type does. A value that is not
// of its type gives the empty string. These are stored in the index, so the encoding is fixed.
std::vector<std::string> SortKeysOf(const PartitionKeys& keys, std::string_view partition_name);

// The same, followed for several keys by one that sorts as all of them do, from first to last.
std::vector<std::string> IndexKeysOf(const PartitionKeys& keys, std::string_view partition_name);

// What the default partition is on a string key: text in filters, NULL in Hive's expressions.
enum class StringDefault { kText, kNull };

// A filter bound to a table's partition keys.
class PartitionMatcher {
 public:
  // Throws kInvalidInput for an unknown key, or a literal that is not of its key's type.
  PartitionMatcher(const Filter& filter, const PartitionKeys& keys, StringDefault string_default);

  bool Matches(std::string_view partition_name) const;

  // Sets of index ranges, each of which holds every match. Empty when the index cannot help.
  std::vector<storage::RangeUnion> IndexRanges() const { return RangesOf(root_); }

 private:
  struct Node {
    Filter::Op op;
    size_t key = 0;
    std::string text;
    std::string sort_key;
    std::optional<Regex> pattern;
    std::vector<Node> operands;
  };

  Node Bind(const Filter& filter) const;
  bool Holds(const Node& node, const std::vector<std::string>& values,
             const std::vector<std::string>& sort_keys) const;
  std::vector<storage::RangeUnion> RangesOf(const Node& node) const;

  const PartitionKeys& keys_;
  const StringDefault string_default_;
  const Node root_;
  std::vector<std::optional<ColumnType>> types_;
};

}  // namespace statstore::catalog
