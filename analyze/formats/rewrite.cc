#include "analyze/formats/rewrite.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "analyze/formats/file_details.h"
#include "common/bytes.h"
#include "stats/cell_hash.h"
#include "stats/digest.h"
#include "stats/merge.h"

namespace statstore::analyze {
namespace {

uint64_t KeyOfText(std::string_view text) { return ByteReader(DigestOf(text)).Little<uint64_t>(); }

uint64_t KeyOfFile(const DataFile& file) {
  std::string text = fmt::format("{}\n{} {}", file.name, file.size, file.details->origin);
  for (const auto& [id, value] : file.details->partition->constants) {
    text += fmt::format("\n{} {} ", id, value.has_value());
    if (value) std::visit([&](const auto& cell) { text += fmt::to_string(cell); }, *value);
  }
  // A sum does not depend on the order of the manifests.
  uint64_t key = KeyOfText(text);
  for (const auto& one : file.details->deletes) {
    key += KeyOfText(
        fmt::format("{}\n{}\n{}\n{}", file.name, one->location, one->offset, one->bitmap));
  }
  return key;
}

std::optional<int64_t> SureRows(const DataFile& file) {
  const auto is_vector = [](const auto& one) { return one->kind == DeleteFile::Kind::kVector; };
  return std::ranges::all_of(file.details->deletes, is_vector) ? file.details->MostLiveRows()
                                                               : std::nullopt;
}

}  // namespace

std::vector<uint64_t> KeysOfFiles(const std::vector<DataFile>& files) {
  std::vector<uint64_t> keys;
  boost::unordered_flat_set<uint64_t> seen;
  for (const DataFile& file : files) {
    uint64_t key = KeyOfFile(file);
    // A file that is listed twice is read twice.
    for (uint64_t step = Scramble(seen.size()); !seen.insert(key).second;) key += step | 1;
    keys.push_back(key);
  }
  return keys;
}

Rewrite Rewrite::Between(Listing before, const Listing& after) {
  const std::vector<uint64_t> old_keys = KeysOfFiles(before.files);
  const std::vector<uint64_t> new_keys = KeysOfFiles(after.files);
  const boost::unordered_flat_set<uint64_t> was_live(old_keys.begin(), old_keys.end());
  const boost::unordered_flat_set<uint64_t> is_live(new_keys.begin(), new_keys.end());
  Rewrite rewrite;
  std::optional<int64_t> removed_rows = 0;
  std::optional<int64_t> added_rows = 0;
  for (size_t i = 0; i < old_keys.size(); ++i) {
    if (is_live.contains(old_keys[i])) continue;
    removed_rows = AddCounts(removed_rows, SureRows(before.files[i]));
    rewrite.removed.push_back(std::move(before.files[i]));
    rewrite.removed_keys.push_back(old_keys[i]);
  }
  for (size_t i = 0; i < new_keys.size(); ++i) {
    if (was_live.contains(new_keys[i])) continue;
    added_rows = AddCounts(added_rows, SureRows(after.files[i]));
    rewrite.added_keys.push_back(new_keys[i]);
  }
  return removed_rows && added_rows && removed_rows != added_rows ? Rewrite() : rewrite;
}

}  // namespace statstore::analyze
