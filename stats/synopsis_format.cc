// The stored form of a Synopsis.

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "common/bytes.h"
#include "stats/cell_hash.h"
#include "stats/packing.h"
#include "stats/synopsis.h"

namespace statstore {
namespace {

constexpr std::string_view kSynopsisHeader = "SYN\x02";
// It has no whole columns and no rests of texts, and is otherwise the same.
constexpr std::string_view kFirstSynopsisHeader = "SYN\x01";
constexpr size_t kMaxUnpackedBytes = size_t{128} << 20;
constexpr int64_t kMaxKeptRows = 1 << 20;
// Leaves room to add up the counts of any number of partitions that a catalog can hold.
constexpr uint64_t kMaxSynopsisCount = uint64_t{1} << 42;

enum Part : uint8_t { kHasBounds = 1, kHasCounts = 2, kHasSample = 4, kHasWhole = 8 };

int BytesPerCode(size_t dictionary_size) { return dictionary_size > 0xffff ? 3 : 2; }

class SynopsisWriter {
 public:
  std::string Write(const Synopsis& synopsis) && {
    Number(synopsis.rows);
    Number(synopsis.outliers);
    Number(synopsis.weights.size());
    for (const float weight : synopsis.weights) AppendLittle(out_, weight);
    Number(synopsis.columns.size());
    for (const ColumnSynopsis& column : synopsis.columns) Column(column);
    return std::move(out_);
  }

  std::string Write(const SampleColumn& sample) && {
    Sample(sample);
    return std::move(out_);
  }

 private:
  void Number(uint64_t number) { AppendVarint(out_, number); }

  void Text(std::string_view text) {
    Number(text.size());
    out_ += text;
  }

  // In an ascending list, a number is written as its distance from the one before.
  void Value(const Cell& cell, uint64_t& previous) {
    if (const auto* number = std::get_if<int64_t>(&cell)) {
      Number(static_cast<uint64_t>(*number) - previous);
      previous = *number;
    } else {
      Text(std::get<std::string>(cell));
    }
  }

  void Column(const ColumnSynopsis& column) {
    Number(column.fields.size());
    for (const SynopsisField& field : column.fields) {
      Text(field.name);
      Text(field.type);
    }
    Number(column.nulls);
    Number(static_cast<uint8_t>(column.uniqueness));
    Number((column.low ? kHasBounds : 0) | (column.counts ? kHasCounts : 0) |
           (column.sample ? kHasSample : 0) | (column.whole ? kHasWhole : 0));
    if (uint64_t previous = 0; column.low) {
      Value(*column.low, previous);
      Value(column.high.value(), previous);
    }
    Number(column.quantiles.size());
    for (uint64_t previous = 0; const QuantilePoint& point : column.quantiles) {
      Value(point.cell, previous);
      Number(point.weight);
    }
    if (column.counts) Counts(*column.counts);
    if (column.sample) Sample(*column.sample);
    if (column.whole) Sample(*column.whole);
  }

  void Counts(const KeyCounts& counts) {
    Number(counts.threshold);
    Number(counts.cutoff);
    Number(counts.error);
    Number(counts.keys.size());
    std::vector<const KeyCount*> by_value;
    by_value.reserve(counts.keys.size());
    for (const KeyCount& key : counts.keys) by_value.push_back(&key);
    std::ranges::sort(by_value, {}, &KeyCount::value);
    for (uint64_t previous = 0; const KeyCount* key : by_value) Value(key->value, previous);
    for (const KeyCount* key : by_value) Number(key->count);
  }

  void Sample(const SampleColumn& sample) {
    Number(sample.dictionary.size());
    for (uint64_t previous = 0; const Cell& cell : sample.dictionary) Value(cell, previous);
    for (int byte = 0; byte < BytesPerCode(sample.dictionary.size()); ++byte) {
      out_.resize(out_.size() + sample.codes.size());
      std::ranges::transform(
          sample.codes, out_.end() - std::ssize(sample.codes),
          [=](int32_t code) { return static_cast<char>((code + 1) >> 8 * byte); });
    }
  }

  std::string out_;
};

class SynopsisReader {
 public:
  explicit SynopsisReader(std::string_view bytes) : in_(bytes) {}

  std::optional<Synopsis> Read() && {
    Synopsis synopsis{.rows = Count()};
    synopsis.outliers = Length();
    synopsis.weights.resize(Length());
    for (float& weight : synopsis.weights) {
      weight = in_.Little<float>();
      Expect(weight > 0 && std::isfinite(weight));
    }
    Expect(synopsis.outliers <= synopsis.weights.size() &&
           std::ssize(synopsis.weights) <= kMaxKeptRows &&
           std::ssize(synopsis.weights) <= synopsis.rows);
    for (size_t left = Length(); left > 0 && ok(); --left) {
      ReadColumn(synopsis, synopsis.columns.emplace_back());
    }
    return ok() && in_.Finished() ? std::optional(std::move(synopsis)) : std::nullopt;
  }

 private:
  bool ok() const { return ok_ && in_.ok(); }
  void Expect(bool condition) { ok_ &= condition; }

  uint64_t AtMost(uint64_t limit) {
    const uint64_t number = in_.Varint();
    Expect(number <= limit);
    return ok() ? number : 0;
  }
  int64_t Count() { return static_cast<int64_t>(AtMost(kMaxSynopsisCount)); }
  // Of a list whose every element takes a byte or more.
  size_t Length() { return AtMost(in_.remaining()); }
  std::string Text() { return std::string(in_.Take(Length())); }

  Cell Value(bool has_bytes, uint64_t& previous) {
    if (has_bytes) return Text();
    return static_cast<int64_t>(previous += in_.Varint());
  }

  void ReadColumn(const Synopsis& synopsis, ColumnSynopsis& column) {
    for (size_t left = Length(); left > 0 && ok(); --left) {
      SynopsisField& field = column.fields.emplace_back();
      field.name = Text();
      field.type = Text();
      Expect(ColumnType::Parse(field.type).has_value());
    }
    Expect(!column.fields.empty());
    if (!ok()) return;
    const bool has_bytes = column.has_bytes();
    column.nulls = static_cast<int64_t>(AtMost(synopsis.rows));
    column.uniqueness = static_cast<Uniqueness>(AtMost(static_cast<uint8_t>(Uniqueness::kProved)));
    const uint64_t parts = AtMost(kHasBounds | kHasCounts | kHasSample | kHasWhole);
    if (uint64_t previous = 0; (parts & kHasBounds) != 0) {
      column.low = Value(has_bytes, previous);
      column.high = Value(has_bytes, previous);
    }
    column.quantiles.resize(Length());
    for (uint64_t previous = 0; QuantilePoint & point : column.quantiles) {
      point.cell = std::get<int64_t>(Value(false, previous));
      point.weight = Count();
    }
    if ((parts & kHasCounts) != 0) ReadCounts(has_bytes, column.counts.emplace());
    if ((parts & kHasSample) != 0) {
      ReadSample(has_bytes, synopsis.weights.size(), column.sample.emplace());
    }
    if ((parts & kHasWhole) != 0) {
      Expect(synopsis.rows <= kMaxKeptRows);
      if (ok()) ReadSample(has_bytes, synopsis.rows, column.whole.emplace());
    }
  }

  void ReadCounts(bool has_bytes, KeyCounts& counts) {
    counts.threshold = in_.Varint();
    counts.cutoff = Count();
    counts.error = Count();
    counts.keys.resize(Length());
    for (uint64_t previous = 0; KeyCount & key : counts.keys) {
      key.value = Value(has_bytes, previous);
      key.hash = HashCell(key.value);
    }
    for (KeyCount& key : counts.keys) key.count = Count();
    counts.Normalize();
  }

  void ReadSample(bool has_bytes, size_t rows, SampleColumn& sample) {
    sample.dictionary.resize(AtMost(std::min(rows + 1, in_.remaining())));
    for (uint64_t previous = 0; Cell & cell : sample.dictionary) cell = Value(has_bytes, previous);
    Expect(std::ranges::is_sorted(sample.dictionary));
    Expect(rows <= in_.remaining());
    if (!ok()) return;
    sample.codes.assign(rows, SampleColumn::kNull);
    for (int byte = 0; byte < BytesPerCode(sample.dictionary.size()); ++byte) {
      for (auto code = sample.codes.begin(); const char bits : in_.Take(rows)) {
        *code++ += static_cast<uint8_t>(bits) << 8 * byte;
      }
    }
    Expect(rows == 0 || std::ranges::max(sample.codes) < std::ssize(sample.dictionary));
  }

  ByteReader in_;
  bool ok_ = true;
};

}  // namespace

size_t SampleColumn::StoredBytes() const { return Pack("", SynopsisWriter().Write(*this)).size(); }

std::string Synopsis::Serialize() const {
  return Pack(kSynopsisHeader, SynopsisWriter().Write(*this));
}

std::optional<Synopsis> Synopsis::Parse(std::string_view bytes) {
  const auto plain =
      Unpack(bytes.starts_with(kFirstSynopsisHeader) ? kFirstSynopsisHeader : kSynopsisHeader,
             bytes, kMaxUnpackedBytes);
  return plain ? SynopsisReader(*plain).Read() : std::nullopt;
}

}  // namespace statstore
