#include "analyze/formats/iceberg/delete_index.h"

#include <set>

namespace statstore::analyze {
namespace {

// Of a data file and a delete file that may apply to it.
constexpr size_t kMostDeletePairs = 20'000'000;

bool IsOfKind(const DeleteEntry& entry, DeleteFile::Kind kind) { return entry.file->kind == kind; }

bool Applies(const DeleteEntry& entry, const DataEntry& data) {
  if (IsOfKind(entry, DeleteFile::Kind::kEquality)) return data.sequence < entry.sequence;
  return data.sequence <= entry.sequence && entry.first_location <= data.file.name &&
         (entry.last_location.empty() || data.file.name <= entry.last_location);
}

class DeleteIndex {
 public:
  DeleteIndex(const TableMetadata& table, const std::vector<DeleteEntry>& deletes) {
    std::map<int32_t, KeyColumn> keys;
    for (const DeleteEntry& entry : deletes) {
      for (const int32_t id : entry.equality_ids) {
        if (!keys.contains(id)) keys[id] = table.Key(id);
        entry.file->keys.push_back(keys[id]);
      }
      const bool names_one =
          !entry.first_location.empty() && entry.first_location == entry.last_location;
      (names_one ? by_file_[entry.first_location] : by_partition_[entry.partition])
          .push_back(&entry);
    }
  }

  std::vector<const DeleteEntry*> Find(const DataEntry& data) {
    std::vector<const DeleteEntry*> found;
    AddApplying(by_file_, std::string_view(data.file.name), data, found);
    AddApplying(by_partition_, data.details->partition.get(), data, found);
    AddApplying(by_partition_, nullptr, data, found);
    const auto vectors = std::ranges::count_if(
        found, [](auto* one) { return IsOfKind(*one, DeleteFile::Kind::kVector); });
    if (vectors > 1)
      throw Error(ErrorCode::kInvalidInput, "{} has several deletion vectors", data.file.name);
    // A vector holds all the earlier position deletes.
    if (vectors > 0)
      std::erase_if(found, [](auto* one) { return IsOfKind(*one, DeleteFile::Kind::kPositions); });
    return found;
  }

 private:
  template <typename Index>
  void AddApplying(const Index& index, const Index::key_type& key, const DataEntry& data,
                   std::vector<const DeleteEntry*>& found) {
    const auto entries = index.find(key);
    if (entries == index.end()) return;
    pairs_ += entries->second.size();
    if (pairs_ > kMostDeletePairs) {
      throw Error(ErrorCode::kUnsupported,
                  "the table has over {} pairs of a data file and a delete file; compact it",
                  kMostDeletePairs);
    }
    std::ranges::copy_if(entries->second, std::back_inserter(found),
                         [&](auto* one) { return Applies(*one, data); });
  }

  std::unordered_map<std::string_view, std::vector<const DeleteEntry*>> by_file_;
  std::unordered_map<const FilePartition*, std::vector<const DeleteEntry*>> by_partition_;
  size_t pairs_ = 0;
};

}  // namespace

void AssignDeletes(const TableMetadata& table, const ManifestEntries& entries,
                   MetadataFigures* figures) {
  DeleteIndex index(table, entries.deletes);
  std::set<const DeleteEntry*> counted;
  for (const DataEntry& data : entries.data) {
    for (const DeleteEntry* entry : index.Find(data)) {
      data.details->deletes.push_back(entry->file);
      if (figures != nullptr && !IsOfKind(*entry, DeleteFile::Kind::kEquality) &&
          counted.insert(entry).second) {
        figures->AddDeleted(entry->file->rows);
      }
    }
  }
}

}  // namespace statstore::analyze
