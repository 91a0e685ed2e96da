#include "analyze/collect/partition_collector.h"

#include <algorithm>
#include <bit>

#include "analyze/collect/row_access.h"

namespace statstore::analyze {
namespace {

// What a FrequencyCounter may hold for each value of its capacity, spare room included.
constexpr int64_t kBytesPerCountedNumber = 160;
constexpr int64_t kBytesPerCountedText = 280;
// Larger files are not even tried.
constexpr int64_t kMostWholeFileBytes = 128 << 20;
constexpr int64_t kMemoryPerKeptByte = 2;
constexpr size_t kLeastCapacity = 256;
constexpr size_t kMostCapacity = 65'536;

size_t CounterCapacity(const Recipe& recipe, int64_t memory_bytes) {
  if (recipe.level < Level::kFull) return 0;
  int64_t bytes = 1 + kBytesPerCountedText * std::ssize(recipe.groups);
  for (const ScanColumn& column : recipe.columns) {
    bytes += column.type.has_bytes() ? kBytesPerCountedText : kBytesPerCountedNumber;
  }
  return std::clamp(std::bit_floor<size_t>(memory_bytes / bytes), kLeastCapacity, kMostCapacity);
}

// Leaves what Hive's own statistics tell, and how often the most frequent value occurs.
void WithholdValues(ColumnSynopsis& column) {
  column.quantiles.clear();
  if (column.is_group() || !IsOrdered(column.type().kind)) column.low = column.high = std::nullopt;
  if (column.counts) column.counts = {.threshold = 0, .cutoff = column.counts->MostFrequent()};
}

}  // namespace

PartitionCollector::PartitionCollector(const Recipe& recipe,
                                       const std::vector<std::optional<Cell>>& key_values,
                                       double share, int64_t file_bytes, int64_t memory_bytes)
    : recipe_(recipe), budget_(recipe.columns.size() + recipe.groups.size(), share) {
  const size_t capacity = CounterCapacity(recipe, memory_bytes);
  std::vector<KeptColumn> sampled;
  for (size_t i = 0; i < recipe.columns.size(); ++i) {
    columns_.emplace_back(std::vector{recipe.fields[i]}, budget_, capacity);
    if (i < kLeadingColumns && !recipe.unsampled.contains(recipe.columns[i].name)) {
      sampled.push_back({i, recipe.columns[i].type});
    }
  }
  for (const auto& [place, form] : recipe.theta)
    thetas_.try_emplace(place, recipe.columns[place].type, form);
  if (recipe.level == Level::kFull && !sampled.empty()) {
    if (file_bytes <= kMostWholeFileBytes) {
      keeper_.emplace(sampled, budget_.MostWholeRows(), memory_bytes / kMemoryPerKeptByte);
    }
    sampler_.emplace(std::move(sampled), budget_.MostSampleRows());
  }
  for (const ColumnGroup& names : recipe.groups) {
    std::vector<std::variant<size_t, std::string>> members;
    std::vector<SynopsisField> fields;
    bool always_null = false;
    for (const std::string& name : names) {
      const auto column = std::ranges::find(recipe.fields, name, &SynopsisField::name);
      if (column != recipe.fields.end()) {
        fields.push_back(*column);
        members.emplace_back(static_cast<size_t>(column - recipe.fields.begin()));
        continue;
      }
      const auto key = std::ranges::find(recipe.partition_keys, name, &SynopsisField::name);
      const std::optional<Cell>& value = key_values.at(key - recipe.partition_keys.begin());
      fields.push_back(*key);
      std::string constant;
      if (value) std::visit([&](const auto& cell) { AppendMember(constant, cell); }, *value);
      members.emplace_back(std::move(constant));
      always_null |= !value;
    }
    groups_.push_back({std::move(members), always_null, {std::move(fields), budget_, capacity}});
  }
}

void PartitionCollector::AddTuples(const Batch& batch, Group& group) {
  if (group.always_null) return;
  std::vector<RowCursor> cursors;
  for (const auto& member : group.members) {
    if (const auto* column = std::get_if<size_t>(&member)) {
      cursors.emplace_back(batch.columns[*column]);
    }
  }
  std::string bytes;
  std::vector<size_t> starts{0};
  for (size_t row = 0; row < batch.rows; ++row) {
    if (!std::ranges::all_of(cursors, [&](RowCursor& cursor) { return cursor.Seek(row); })) {
      continue;
    }
    auto cursor = cursors.begin();
    for (const auto& member : group.members) {
      if (const auto* constant = std::get_if<std::string>(&member)) {
        bytes += *constant;
      } else {
        (cursor++)->AppendTo(bytes);
      }
    }
    EndTuple(bytes, starts.back());
    starts.push_back(bytes.size());
  }
  std::vector<std::string_view> tuples(starts.size() - 1);
  for (size_t i = 0; i < tuples.size(); ++i) {
    tuples[i] = std::string_view(bytes).substr(starts[i], starts[i + 1] - starts[i]);
  }
  group.tuples.Add({.cells = {.bytes = tuples}});
}

void PartitionCollector::Add(const Batch& batch, uint64_t file_seed) {
  if (batch.columns.empty()) return;
  if (batch.first_column != band_begin_) {
    for (size_t i = band_begin_; i < band_end_; ++i) columns_[i].Flush();
  }
  band_begin_ = batch.first_column;
  band_end_ = band_begin_ + batch.columns.size();
  for (size_t i = band_begin_; i < band_end_; ++i) columns_[i].Add(batch.columns[i - band_begin_]);
  for (auto& [place, theta] : thetas_) {
    if (place >= band_begin_ && place < band_end_) theta.Add(batch.columns[place - band_begin_]);
  }
  if (band_begin_ > 0) return;
  for (Group& group : groups_) AddTuples(batch, group);
  if (keeper_) keeper_->Add(batch, file_seed);
  if (sampler_) {
    sampler_->Add(batch, file_seed, std::ranges::any_of(columns_, &ColumnCollector::MayBeUnique));
  }
}

void PartitionCollector::Merge(PartitionCollector&& other) {
  PartitionCollector taken = std::move(other);
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].Merge(std::move(taken.columns_[i]));
  for (size_t i = 0; i < groups_.size(); ++i) {
    groups_[i].tuples.Merge(std::move(taken.groups_[i].tuples));
  }
  for (auto& [place, theta] : thetas_) theta.sketch().Merge(taken.thetas_.at(place).sketch());
  if (keeper_) keeper_->Merge(std::move(taken.keeper_).value());
  if (sampler_) sampler_->Merge(std::move(taken.sampler_).value());
}

CollectedPartition PartitionCollector::Finish(int64_t rows) && {
  CollectedPartition result{.synopsis = {.rows = rows}};
  Synopsis& synopsis = result.synopsis;
  bool has_key = false;
  for (ColumnCollector& collector : columns_) {
    CollectedColumn& column = result.columns.emplace_back(std::move(collector).Finish(rows));
    has_key |= column.synopsis.uniqueness == Uniqueness::kProved && column.synopsis.nulls < rows;
    synopsis.columns.push_back(std::move(column.synopsis));
    if (recipe_.unsampled.contains(synopsis.columns.back().fields[0].name)) {
      column.stats.kll_sketch.clear();
    }
  }
  for (auto& [place, theta] : thetas_)
    result.columns[place].theta_sketch = theta.sketch().Serialize();
  for (Group& group : groups_) {
    synopsis.columns.push_back(std::move(group.tuples).Finish(rows).synopsis);
  }
  for (ColumnSynopsis& column : synopsis.columns) {
    if (std::ranges::any_of(column.fields,
                            [&](auto& field) { return recipe_.unsampled.contains(field.name); })) {
      WithholdValues(column);
    }
  }
  if (keeper_) std::move(*keeper_).Finish(synopsis);
  if (sampler_) std::move(*sampler_).Finish(budget_.SampleRows(rows), has_key, synopsis);
  return result;
}

}  // namespace statstore::analyze
