#include "stats/hidden_partitions.h"

#include <algorithm>

#include "common/bytes.h"
#include "stats/merge.h"
#include "stats/packing.h"

namespace statstore {
namespace {

constexpr std::string_view kHiddenHeader = "HID\x01";
constexpr size_t kMostHiddenPartitions = 4'096;
enum EndKind : uint8_t { kOpenEnd, kNumberEnd, kBytesEnd };

void JoinInto(HiddenPartition& joined, const HiddenPartition& other) {
  joined.rows = AddCounts(joined.rows, other.rows).value();
  joined.count += other.count;
  for (auto& [name, values] : joined.columns) {
    const auto found = other.columns.find(name);
    values.Widen(found != other.columns.end() ? found->second : SourceValues());
  }
}

void JoinPairs(std::vector<HiddenPartition>& partitions) {
  std::vector<HiddenPartition> joined;
  for (size_t i = 0; i < partitions.size(); ++i) {
    i % 2 == 0 ? joined.push_back(std::move(partitions[i]))
               : JoinInto(joined.back(), partitions[i]);
  }
  partitions = std::move(joined);
}

void AppendSized(std::string& out, std::string_view text) {
  AppendVarint(out, text.size());
  out += text;
}

void AppendEnd(std::string& out, const std::optional<Cell>& end) {
  const auto* number = end ? std::get_if<int64_t>(&*end) : nullptr;
  AppendLittle(out, !end ? kOpenEnd : number != nullptr ? kNumberEnd : kBytesEnd);
  if (end) number != nullptr ? AppendVarint(out, *number) : AppendSized(out, std::get<1>(*end));
}

std::optional<Cell> ReadEnd(ByteReader& in) {
  const uint8_t kind = in.Byte();
  if (kind == kOpenEnd) return std::nullopt;
  if (kind == kNumberEnd) return static_cast<int64_t>(in.Varint());
  return std::string(in.Take(in.Varint()));
}

std::string Spell(const std::vector<HiddenPartition>& partitions) {
  std::string out;
  for (const HiddenPartition& partition : partitions) {
    AppendVarint(out, partition.rows);
    AppendVarint(out, partition.count);
    AppendVarint(out, partition.columns.size());
    for (const auto& [name, values] : partition.columns) {
      AppendSized(out, name);
      AppendVarint(out, (values.may_be_null ? 1 : 0) | (values.may_have_value ? 2 : 0));
      AppendEnd(out, values.low);
      AppendEnd(out, values.high);
      AppendVarint(out, values.buckets);
      AppendVarint(out, values.bucket);
    }
  }
  return out;
}

}  // namespace

void SourceValues::Widen(const SourceValues& other) {
  const bool either_null = may_be_null || other.may_be_null;
  if (!may_have_value) *this = other;
  may_be_null = either_null;
  if (!other.may_have_value) return;
  low = low && other.low ? std::min(low, other.low) : std::nullopt;
  high = high && other.high ? std::max(high, other.high) : std::nullopt;
  if (buckets != other.buckets || bucket != other.bucket) buckets = bucket = 0;
}

std::string SerializeHiddenPartitions(std::vector<HiddenPartition> partitions) {
  std::ranges::sort(partitions, {}, &HiddenPartition::columns);
  while (partitions.size() > kMostHiddenPartitions) JoinPairs(partitions);
  for (; partitions.size() > 1; JoinPairs(partitions)) {
    const std::string plain = Spell(partitions);
    if (plain.size() < kMostHiddenPartitionBytes * 0.9) return Pack(kHiddenHeader, plain);
  }
  return "";
}

std::vector<HiddenPartition> ParseHiddenPartitions(std::string_view bytes) {
  const std::string plain = Unpack(kHiddenHeader, bytes, kMostHiddenPartitionBytes).value_or("");
  std::vector<HiddenPartition> partitions;
  ByteReader in(plain);
  while (in.remaining() > 0) {
    HiddenPartition& partition = partitions.emplace_back();
    partition.rows = static_cast<int64_t>(in.Varint() & INT64_MAX);
    partition.count = static_cast<int64_t>(in.Varint() & INT32_MAX);
    for (uint64_t left = in.Varint(); left > 0 && in.ok(); --left) {
      SourceValues& values = partition.columns[std::string(in.Take(in.Varint()))];
      const uint64_t flags = in.Varint();
      values = {(flags & 1) != 0,
                (flags & 2) != 0,
                ReadEnd(in),
                ReadEnd(in),
                static_cast<int32_t>(in.Varint() & INT32_MAX),
                static_cast<int32_t>(in.Varint() & INT32_MAX)};
    }
  }
  return in.ok() ? partitions : std::vector<HiddenPartition>();
}

}  // namespace statstore
