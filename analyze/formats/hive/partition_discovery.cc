#include "analyze/formats/hive/partition_discovery.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyze/formats/hive/folder_listing.h"
#include "common/calendar.h"
#include "common/error.h"
#include "common/text.h"
#include "stats/partition_name.h"

namespace statstore::analyze {
namespace {

template <typename Integer>
bool IsCanonicalInteger(const std::string& text) {
  const auto value = ParseNumber<Integer>(text);
  return value && std::to_string(*value) == text;
}

bool IsCanonicalDate(const std::string& text) {
  const auto days = ParseDate(text);
  return days && FormatDate(*days) == text;
}

std::string PartitionKeyType(const DiscoveredPartitions& partitions, size_t key) {
  std::vector<std::string> values;
  for (const auto& [directory, all] : partitions.values) {
    if (all[key] != kDefaultPartition) values.push_back(all[key]);
  }
  if (values.empty()) return "string";
  if (std::ranges::all_of(values, IsCanonicalInteger<int32_t>)) return "int";
  if (std::ranges::all_of(values, IsCanonicalInteger<int64_t>)) return "bigint";
  return std::ranges::all_of(values, IsCanonicalDate) ? "date" : "string";
}

}  // namespace

DiscoveredPartitions DiscoverPartitions(const Listing& listing) {
  DiscoveredPartitions partitions;
  std::optional<std::vector<std::string>> table_keys;
  for (const DataFile& file : listing.files) {
    std::vector<std::string_view> segments = Split(file.name, '/');
    segments.pop_back();
    std::vector<std::string> keys;
    std::vector<std::string> values;
    for (const std::string_view segment : segments) {
      const auto term = ParsePartitionTerm(segment);
      if (!term) {
        throw Error(ErrorCode::kInvalidInput,
                    "{} is in the directory '{}', which is not of the form key=value; register "
                    "that directory itself, or rename it",
                    listing.PathOf(file), segment);
      }
      keys.push_back(Lower(term->first));
      values.emplace_back(term->second.empty() ? kDefaultPartition : term->second);
    }
    if (!table_keys) table_keys = keys;
    if (keys != *table_keys) {
      throw Error(ErrorCode::kInvalidInput, "{} has the partition keys ({}), but {} has ({})",
                  listing.PathOf(file), fmt::join(keys, ", "), listing.PathOf(listing.files[0]),
                  fmt::join(*table_keys, ", "));
    }
    if (!keys.empty()) partitions.values[file.name.substr(0, file.name.rfind('/'))] = values;
  }
  for (size_t i = 0; table_keys && i < table_keys->size(); ++i) {
    wire::FieldSchema& key = partitions.keys.emplace_back();
    key.name = (*table_keys)[i];
    key.type = PartitionKeyType(partitions, i);
  }
  return partitions;
}

NewPartitions FindPartitionFolders(FileSystems& file_systems, const Location& root,
                                   const std::vector<wire::FieldSchema>& keys,
                                   const TableFormat::IsKnown& is_known) {
  const auto is_new = [&](const std::string& name, const Location& location) {
    if (is_known(name, location)) return false;
    const auto listing = ListDataFiles(file_systems, location);
    return listing && !listing->files.empty();
  };
  NewPartitions found;
  std::vector<std::pair<Location, std::vector<std::string>>> folders{{root, {}}};
  for (const wire::FieldSchema& key : keys) {
    const ColumnType type = ColumnType::Parse(key.type).value_or(ColumnType());
    for (const auto& [parent, values] : std::exchange(folders, {})) {
      for (const std::string& name : ListDirectories(file_systems, parent)) {
        const auto term = ParsePartitionTerm(name);
        if (!term || name.starts_with('.')) continue;
        if (!EqualsIgnoreCase(term->first, key.name) || term->second.empty() ||
            (term->second != kDefaultPartition && !ParseCell(term->second, type))) {
          const std::string misfit = parent.Child(name).ToString();
          if (is_new(misfit, parent.Child(name))) found.misfits.push_back(misfit);
          continue;
        }
        folders.emplace_back(parent.Child(name), values).second.push_back(term->second);
      }
    }
  }
  for (const auto& [location, values] : folders) {
    if (!is_new(MakePartitionName(keys, values), location)) continue;
    found.partitions.emplace_back().values = values;
    found.partitions.back().sd.location = location.ToString();
  }
  return found;
}

}  // namespace statstore::analyze
