#include "analyze/collect/column_collector.h"

#include <numeric>

#include "common/error.h"
#include "stats/cell_hash.h"

namespace statstore::analyze {
namespace {

int64_t CountCharacters(std::string_view text) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  if (text.size() >= 8) {
    uint64_t seen = hive_hash::LoadBlock(&text[text.size() - 8]);
    for (size_t at = 0; at + 8 < text.size(); at += 8) seen |= hive_hash::LoadBlock(&text[at]);
    if ((seen & kHighBits) == 0) return std::ssize(text);
  }
  int64_t characters = 0;
  for (const char byte : text) characters += (byte & 0xc0) != 0x80 ? 1 : 0;
  return characters;
}

void Tally(std::span<const int32_t> codes, std::span<int64_t> tallies) {
  // With few values, each increment would wait for the one before. Separate lanes do not.
  constexpr size_t kLanes = 4;
  constexpr size_t kFewValues = 64;
  if (tallies.size() <= kFewValues) {
    std::array<std::array<uint32_t, kFewValues>, kLanes> lanes{};
    for (; codes.size() >= kLanes; codes = codes.subspan(kLanes)) {
      for (size_t lane = 0; lane < kLanes; ++lane) ++lanes[lane][codes[lane]];
    }
    for (const auto& lane : lanes) {
      for (size_t code = 0; code < tallies.size(); ++code) tallies[code] += lane[code];
    }
  }
  for (const int32_t code : codes) ++tallies[code];
}

}  // namespace

ColumnCollector::ColumnCollector(std::vector<SynopsisField> fields, const SynopsisBudget& budget,
                                 size_t capacity)
    : fields_(std::move(fields)),
      type_(fields_.size() > 1 ? ColumnType{.kind = ValueKind::kBinary}
                               : ColumnType::Parse(fields_[0].type).value()),
      quantile_points_(budget.QuantilePoints()),
      summary_(type_) {
  if (capacity > 0) counter_.emplace(type_, budget.Keys(fields_), capacity);
}

void ColumnCollector::AddBytes(std::string_view value, uint64_t hash, int64_t count) {
  const int64_t length =
      type_.kind == ValueKind::kString ? CountCharacters(value) : std::ssize(value);
  total_length_ += length * count;
  max_length_ = std::max(max_length_, length);
  if (value.size() > kLongestWholeValue && fields_.size() == 1) {
    abbreviated_.clear();
    AppendAbbreviated(abbreviated_, value, hash);
    value = abbreviated_;
  }
  if (counter_) {
    counter_->Add(value, hash, count);
  } else {
    summary_.AddBytes(value, hash);
  }
}

void ColumnCollector::Add(const ColumnVector& column) {
  values_ += static_cast<int64_t>(column.values());
  if (column.dictionary) {
    if (column.dictionary != dictionary_) {
      Flush();
      dictionary_ = column.dictionary;
      tallies_.assign(dictionary_->size(), 0);
    }
    Tally(column.codes, tallies_);
    tallied_ += column.codes.size();
    return;
  }
  std::array<uint64_t, 16> hashes{};
  for (auto rest = column.cells.bytes; !rest.empty();) {
    const size_t count = std::min(rest.size(), hashes.size());
    for (size_t i = 0; i < count; ++i) {
      hashes[i] = HiveHash(rest[i]);
      if (counter_) counter_->Prefetch(hashes[i]);
    }
    for (size_t i = 0; i < count; ++i) AddBytes(rest[i], hashes[i], 1);
    rest = rest.subspan(count);
  }
  const std::span<const int64_t> cells = column.cells.numbers;
  if (type_.kind == ValueKind::kBoolean) trues_ += std::reduce(cells.begin(), cells.end());
  if (counter_) {
    counter_->AddEach(cells);
  } else {
    summary_.AddNumbers(cells);
  }
}

void ColumnCollector::Flush() {
  std::vector<int64_t> used;
  if (!counter_ && !type_.has_bytes()) used.reserve(tallies_.size());
  for (size_t code = 0; code < tallies_.size(); ++code) {
    const size_t later = code + FrequencyCounter::kLookAhead;
    if (counter_ && later < dictionary_->numbers.size()) {
      counter_->Prefetch(HiveHashInteger(dictionary_->numbers[later]));
    }
    const int64_t count = tallies_[code];
    if (count == 0) continue;
    if (type_.has_bytes()) {
      AddBytes(dictionary_->bytes[code], HiveHash(dictionary_->bytes[code]), count);
      continue;
    }
    const int64_t cell = dictionary_->numbers[code];
    if (type_.kind == ValueKind::kBoolean) trues_ += cell * count;
    if (counter_) {
      counter_->Add(cell, count);
    } else {
      used.push_back(cell);
    }
  }
  summary_.AddNumbers(used);
  dictionary_.reset();
  tallies_ = std::vector<int64_t>();
  tallied_ = 0;
}

void ColumnCollector::Merge(ColumnCollector&& other) {
  ColumnCollector taken = std::move(other);
  taken.Flush();
  summary_.Merge(taken.summary_);
  if (counter_) counter_->Merge(std::move(taken.counter_).value());
  values_ += taken.values_;
  trues_ += taken.trues_;
  total_length_ += taken.total_length_;
  max_length_ = std::max(max_length_, taken.max_length_);
}

bool ColumnCollector::MayBeUnique() const {
  return counter_ && counter_->MayBeUnique() && tallied_ <= tallies_.size();
}

CollectedColumn ColumnCollector::Finish(int64_t rows) && {
  Flush();
  if (values_ > rows) {
    throw Error(ErrorCode::kFailed, "{} has more values than rows", fields_[0].name);
  }
  CollectedColumn result{.stats = {.kind = type_.kind, .nulls = rows - values_},
                         .synopsis = {.fields = std::move(fields_), .nulls = rows - values_}};
  ColumnStats& stats = result.stats;
  ColumnSynopsis& synopsis = result.synopsis;
  int64_t fewest_distinct = 0;
  int64_t most_distinct = values_;
  if (counter_) {
    FrequencyCounter::Result counted = std::move(*counter_).Finish(summary_);
    fewest_distinct = counted.unique ? values_ : counted.distinct;
    if (counted.exact) most_distinct = counted.distinct;
    synopsis.uniqueness = counted.unique ? Uniqueness::kProved : Uniqueness::kRepeats;
    synopsis.counts = std::move(counted.counts);
    synopsis.quantiles = std::move(counted.quantiles);
  }
  summary_.Describe(fewest_distinct, most_distinct, stats);
  synopsis.low = summary_.Low();
  synopsis.high = summary_.High();
  // Hive would give the highest number as the maximum.
  result.answerable = !summary_.has_nan();
  if (!synopsis.quantiles.empty()) {
    // A timestamp's bounds are whole seconds, as are its values in the sketch.
    stats.kll_sketch = QuantilesToKll(synopsis.quantiles, type_, BoundToDouble(stats.low.value()),
                                      BoundToDouble(stats.high.value()));
    ReduceQuantiles(synopsis.quantiles, quantile_points_, rows + synopsis.quantiles.size());
  }
  if (type_.kind == ValueKind::kBoolean) {
    stats.trues = trues_;
    stats.falses = values_ - trues_;
  } else if (!IsOrdered(type_.kind)) {
    stats.max_length = max_length_;
    stats.average_length =
        values_ > 0 ? static_cast<double>(total_length_) / static_cast<double>(values_) : 0;
  }
  return result;
}

}  // namespace statstore::analyze
