#include "stats/hive_hll.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "common/bytes.h"

namespace statstore {
namespace {

constexpr std::string_view kHllMagic = "HLL";
constexpr int kKeyBits = 25;
constexpr int kRankBits = 6;
constexpr uint32_t kRankMask = (1U << kRankBits) - 1;
constexpr int kSparseEncoding = 0;
constexpr int kByteEncoding = 7;
// So many ranks fill whole bytes at any width.
constexpr int kRanksPerWord = 8;

// Up to these counts, for precisions 10 to 15, HyperLogLog++ prefers linear counting.
constexpr std::array<double, 6> kLinearCountingLimit{900, 1800, 3100, 6500, 11500, 20000};

size_t SparseCapacity(int precision) { return (size_t{6} << precision) / 8 / 5; }

// The correction for empty registers in Ertl's estimator (arXiv:1702.01284), which needs no
// bias tables.
double EmptyRegisterTerm(double empty_share) {
  double sum = empty_share;
  double weight = 1;
  for (int i = 0; i < 64; ++i, weight *= 2) {
    empty_share *= empty_share;
    sum += empty_share * weight;
  }
  return sum;
}

}  // namespace

HiveHll HiveHll::FromHashes(int precision, std::span<const uint64_t> hashes) {
  HiveHll sketch;
  sketch.precision_ = precision;
  if (hashes.size() > SparseCapacity(precision)) sketch.MakeDense();
  std::vector<uint32_t> entries(hashes.size());
  std::ranges::transform(hashes, entries.begin(),
                         [&](uint64_t hash) { return sketch.EntryOf(hash); });
  if (sketch.sparse()) boost::sort::pdqsort_branchless(entries.begin(), entries.end());
  for (const uint32_t entry : entries) sketch.AddEntry(entry);
  return sketch;
}

HiveHll HiveHll::FromRegisters(std::vector<uint8_t> registers) {
  HiveHll sketch;
  sketch.precision_ = std::countr_zero(registers.size());
  sketch.registers_ = std::move(registers);
  return sketch;
}

std::optional<HiveHll> HiveHll::Parse(std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.Take(kHllMagic.size()) != kHllMagic) return std::nullopt;
  const int header = reader.Byte();
  const int encoding = header & 0xf;
  HiveHll sketch;
  sketch.precision_ = header >> 4;
  if (sketch.precision_ < kHivePrecision || encoding > kByteEncoding) return std::nullopt;
  reader.Varint();  // The writer's estimate, which the registers determine.

  if (encoding == kSparseEncoding) {
    const uint64_t count = reader.Varint();
    if (count > reader.remaining()) return std::nullopt;
    uint32_t entry = 0;
    for (uint64_t i = 0; i < count; ++i) {
      entry += static_cast<uint32_t>(reader.Varint());  // Hive 4's differences can be negative.
      if ((entry & kRankMask) == 0 || entry >> (kKeyBits + kRankBits) != 0) return std::nullopt;
      sketch.AddEntry(entry);
    }
  } else {
    const int width = encoding == kByteEncoding ? 8 : encoding;
    sketch.registers_.resize(size_t{1} << sketch.precision_);
    const std::string_view packed = reader.Take(sketch.registers_.size() / kRanksPerWord * width);
    uint8_t* rank = sketch.registers_.data();
    for (const char* byte = packed.data(); byte != packed.data() + packed.size();) {
      uint64_t word = 0;
      for (int i = 0; i < width; ++i) word = word << 8 | static_cast<uint8_t>(*byte++);
      for (int i = kRanksPerWord - 1; i >= 0; --i)
        *rank++ = word >> i * width & ((1U << width) - 1);
    }
    if (width > kRankBits && std::ranges::max(sketch.registers_) > kRankMask) return std::nullopt;
  }
  if (!reader.Finished()) return std::nullopt;
  return sketch;
}

std::string HiveHll::Serialize() const {
  const int width =
      sparse() ? kSparseEncoding
               : std::max<int>(1, std::bit_width(std::reduce(registers_.begin(), registers_.end(),
                                                             uint8_t{0}, std::bit_or<uint8_t>())));
  std::string out(kHllMagic);
  out += static_cast<char>(precision_ << 4 | width);
  AppendVarint(out, std::max<int64_t>(1, Estimate()));
  if (sparse()) {
    AppendVarint(out, entries_.size());
    uint32_t previous = 0;
    for (const uint32_t entry : entries_) AppendVarint(out, entry - std::exchange(previous, entry));
    return out;
  }
  const size_t start = out.size();
  out.resize(start + registers_.size() / kRanksPerWord * width);
  char* byte = out.data() + start;
  for (const uint8_t *rank = registers_.data(), *end = rank + registers_.size(); rank != end;) {
    uint64_t word = 0;
    for (int i = 0; i < kRanksPerWord; ++i) word = word << width | *rank++;
    for (int i = width - 1; i >= 0; --i) *byte++ = static_cast<char>(word >> 8 * i);
  }
  return out;
}

uint32_t HiveHll::EntryOf(uint64_t hash) const {
  return static_cast<uint32_t>(hash & ((1U << kKeyBits) - 1)) << kRankBits |
         RankOf(hash, precision_);
}

void HiveHll::Add(uint64_t hash) { AddEntry(EntryOf(hash)); }

void HiveHll::AddEntry(uint32_t entry) {
  const uint32_t key = entry >> kRankBits;
  if (!sparse()) {
    uint8_t& rank = registers_[key & (registers_.size() - 1)];
    rank = std::max<uint8_t>(rank, entry & kRankMask);
    return;
  }
  auto place = entries_.end();
  if (!entries_.empty() && entries_.back() >> kRankBits >= key) {
    place = entries_.back() >> kRankBits == key
                ? place - 1
                : std::ranges::lower_bound(entries_, key << kRankBits);
  }
  if (place != entries_.end() && *place >> kRankBits == key) {
    *place = std::max(*place, entry);
    return;
  }
  entries_.insert(place, entry);
  if (entries_.size() > SparseCapacity(precision_)) MakeDense();
}

void HiveHll::MakeDense() {
  if (!sparse()) return;
  registers_.resize(size_t{1} << precision_);
  for (const uint32_t entry : std::exchange(entries_, {})) AddEntry(entry);
}

void HiveHll::FoldTo(int precision) {
  const int dropped_bits = precision_ - precision;
  if (dropped_bits <= 0) return;
  HiveHll folded;
  folded.precision_ = precision;
  // The index bits that the lower precision gives up become the first bits that it ranks.
  const auto refold = [&](uint32_t dropped, uint32_t rank) {
    return std::min<uint32_t>(dropped != 0 ? std::countr_zero(dropped) + 1 : rank + dropped_bits,
                              kRankMask);
  };
  if (!sparse() || entries_.size() > SparseCapacity(precision)) folded.MakeDense();
  for (const uint32_t entry : entries_) {
    const uint32_t dropped = (entry >> kRankBits >> precision) & ((1U << dropped_bits) - 1);
    folded.AddEntry((entry & ~kRankMask) | refold(dropped, entry & kRankMask));
  }
  for (size_t first = 0; first < registers_.size(); first += folded.registers_.size()) {
    const auto dropped = static_cast<uint32_t>(first >> precision);
    for (size_t index = 0; index < folded.registers_.size(); ++index) {
      const uint32_t rank = registers_[first + index];
      const auto refolded = static_cast<uint8_t>(rank != 0 ? refold(dropped, rank) : 0);
      folded.registers_[index] = std::max(folded.registers_[index], refolded);
    }
  }
  *this = std::move(folded);
}

void HiveHll::Merge(const HiveHll& other) {
  if (other.precision_ > precision_) {
    HiveHll folded = other;
    folded.FoldTo(precision_);
    Merge(folded);
    return;
  }
  FoldTo(other.precision_);
  if (sparse() && other.sparse()) {
    if (std::ranges::includes(entries_, other.entries_)) return;
    std::vector<uint32_t> both(entries_.size() + other.entries_.size());
    std::ranges::merge(entries_, other.entries_, both.begin());
    // In order, each is appended or raises the last.
    entries_.clear();
    for (const uint32_t entry : both) AddEntry(entry);
    return;
  }
  for (const uint32_t entry : other.entries_) AddEntry(entry);
  if (other.sparse()) return;
  MakeDense();
  std::ranges::transform(registers_, other.registers_, registers_.begin(),
                         [](uint8_t a, uint8_t b) { return std::max(a, b); });
}

int64_t HiveHll::Estimate() const {
  if (!sparse()) return EstimateDense();
  constexpr double kKeys = 1U << kKeyBits;
  return std::llround(kKeys * std::log(kKeys / (kKeys - static_cast<double>(entries_.size()))));
}

// Equals Hive's figure, except between linear counting and five times the register count, where
// Hive interpolates in bias tables.
int64_t HiveHll::EstimateDense() const {
  const auto m = static_cast<double>(registers_.size());
  std::array<uint32_t, kRankMask + 1> tally{};
  for (const uint8_t rank : registers_) ++tally[rank];
  const double empty = tally[0];
  double filled_sum = 0;
  for (int rank = 1; rank < std::ssize(tally); ++rank) filled_sum += std::ldexp(tally[rank], -rank);
  if (empty > 0) {
    const double linear = std::round(m * std::log(m / empty));
    if (linear < kLinearCountingLimit.at(precision_ - kHivePrecision)) return std::llround(linear);
  }
  const auto m_float = static_cast<float>(m);
  const float scale = 0.7213F / (1 + 1.079F / m_float) * m_float * m_float;
  const double raw = std::min(scale / (filled_sum + empty), 0x1p62);
  if (raw > 5 * m) return static_cast<int64_t>(raw);
  return std::llround(m * m / (2 * std::numbers::ln2) /
                      (filled_sum + m * EmptyRegisterTerm(empty / m)));
}

}  // namespace statstore
