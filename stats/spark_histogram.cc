#include "stats/spark_histogram.h"

#include <lz4.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "common/base64.h"
#include "common/bytes.h"
#include "common/calendar.h"
#include "stats/kll_sketch.h"

namespace statstore {
namespace {

constexpr std::string_view kBlockMagic = "LZ4Block";
// A block's token is its method in the high half, and log2 of the block size less 10 in the low.
constexpr uint8_t kRawBlock = 0x10;
constexpr uint8_t kCompressedBlock = 0x20;
constexpr uint8_t kBlockSizeCode = 6;
constexpr size_t kBlockSize = size_t{1024} << kBlockSizeCode;
constexpr size_t kMaxHistogramBytes = size_t{1} << 22;
constexpr size_t kSparkBins = 254;
constexpr uint64_t kPointsPerBin = 4;

uint32_t BlockChecksum(std::string_view block) {
  return block.empty() ? 0 : XXH32(block.data(), block.size(), 0x9747b28c) & 0xfffffff;
}

std::optional<std::string> ReadBlocks(std::string_view stream) {
  ByteReader reader(stream);
  std::string content;
  while (reader.Take(kBlockMagic.size()) == kBlockMagic) {
    const uint8_t method = reader.Byte() & 0xf0;
    const auto stored_size = reader.Little<uint32_t>();
    const auto size = reader.Little<uint32_t>();
    const auto checksum = reader.Little<uint32_t>();
    std::string block(reader.Take(stored_size));
    if (!reader.ok() || content.size() + size > kMaxHistogramBytes) break;
    if (size == 0) return content;
    if (method == kCompressedBlock) {
      const std::string compressed = std::exchange(block, std::string(size, '\0'));
      LZ4_decompress_safe(compressed.data(), block.data(), static_cast<int>(compressed.size()),
                          static_cast<int>(size));
    }
    if (block.size() != size || BlockChecksum(block) != checksum) break;
    content += block;
  }
  return std::nullopt;
}

void AppendBlock(std::string& stream, std::string_view block) {
  std::string compressed(block.size(), '\0');
  compressed.resize(LZ4_compress_default(block.data(), compressed.data(),
                                         static_cast<int>(block.size()),
                                         static_cast<int>(compressed.size())));
  const std::string_view stored = compressed.empty() ? block : compressed;
  stream += kBlockMagic;
  stream += static_cast<char>((compressed.empty() ? kRawBlock : kCompressedBlock) | kBlockSizeCode);
  AppendLittle(stream, static_cast<uint32_t>(stored.size()));
  AppendLittle(stream, static_cast<uint32_t>(block.size()));
  AppendLittle(stream, BlockChecksum(block));
  stream += stored;
}

// Hive enters dates into its sketches as seconds.
double KllUnit(ValueKind kind) { return kind == ValueKind::kDate ? kSecondsPerDay : 1; }

// Shares the column's distinct values among the bins that span more than one value.
void ApportionDistinct(EquiHeightHistogram& histogram, const ColumnStats& stats) {
  double wide_bins = 0;
  for (const auto& bin : histogram.bins) wide_bins += bin.high > bin.low ? 1 : 0;
  const double share = static_cast<double>(*stats.distinct) / std::max(wide_bins, 1.0);
  for (auto& bin : histogram.bins) {
    double distinct = bin.high > bin.low ? std::min(share, histogram.height) : 1;
    if (IsDiscrete(stats.kind)) distinct = std::min(distinct, bin.high - bin.low + 1);
    bin.distinct = std::max<int64_t>(1, std::llround(distinct));
  }
}

}  // namespace

std::optional<EquiHeightHistogram> DecodeSparkHistogram(std::string_view text) {
  std::string stream;
  DecodeBase64(text, stream);  // The blocks have checksums and an end mark of their own.
  const auto content = ReadBlocks(stream);
  if (!content) return std::nullopt;

  ByteReader reader(*content);
  EquiHeightHistogram histogram{.height = reader.Big<double>()};
  const size_t bins = reader.Big<uint32_t>();
  if (bins == 0 || reader.remaining() < bins * 24) return std::nullopt;
  histogram.bins.resize(bins);
  for (auto& bin : histogram.bins) bin.low = reader.Big<double>();
  for (auto& bin : histogram.bins) bin.high = reader.Big<double>();
  for (auto& bin : histogram.bins) bin.distinct = reader.Big<int64_t>();
  const bool ordered = std::ranges::all_of(histogram.bins, [](const auto& bin) {
    return std::isfinite(bin.high - bin.low) && bin.low <= bin.high;
  });
  if (!ordered || !std::isfinite(histogram.height) || histogram.height <= 0) return std::nullopt;
  return histogram;
}

std::string EncodeSparkHistogram(const EquiHeightHistogram& histogram) {
  std::string content;
  AppendBig(content, histogram.height);
  AppendBig(content, static_cast<uint32_t>(histogram.bins.size()));
  for (const auto& bin : histogram.bins) AppendBig(content, bin.low);
  for (const auto& bin : histogram.bins) AppendBig(content, bin.high);
  for (const auto& bin : histogram.bins) AppendBig(content, bin.distinct);
  AppendBig<int32_t>(content, -1);

  std::string stream;
  for (size_t start = 0; start < content.size(); start += kBlockSize) {
    AppendBlock(stream, std::string_view(content).substr(start, kBlockSize));
  }
  AppendBlock(stream, "");
  return EncodeBase64(stream);
}

std::string KllFromHistogram(const ColumnStats& stats) {
  if (!stats.histogram) return "";
  const auto& bins = stats.histogram->bins;
  const double points = static_cast<double>(bins.size() * kPointsPerBin);
  const double rows = std::min(stats.histogram->height * static_cast<double>(bins.size()), 0x1p59);
  KllSketch sketch;
  double point = 0;
  for (const auto& bin : bins) {
    for (uint64_t step = 0; step < kPointsPerBin; ++step) {
      double value =
          std::lerp(bin.low, bin.high, (static_cast<double>(step) + 0.5) / kPointsPerBin);
      if (sketch.count() == 0) value = bins.front().low;
      const auto rows_so_far = static_cast<uint64_t>(std::llround(rows * ++point / points));
      if (rows_so_far == static_cast<uint64_t>(std::llround(rows))) value = bins.back().high;
      if (IsDiscrete(stats.kind)) value = std::round(value);
      sketch.Add(static_cast<float>(value * KllUnit(stats.kind)), rows_so_far - sketch.count());
    }
  }
  return sketch.Serialize();
}

std::optional<EquiHeightHistogram> HistogramFromKll(const ColumnStats& stats) {
  const auto sketch = KllSketch::Parse(stats.kll_sketch);
  if (!sketch || sketch->count() < 2 || !stats.low || !stats.high || !stats.distinct) {
    return std::nullopt;
  }
  const double low = BoundToDouble(*stats.low);
  const double high = BoundToDouble(*stats.high);
  if (!std::isfinite(high - low) || low > high) return std::nullopt;

  const std::vector<KllSketch::Item> items = sketch->SortedItems();
  const size_t bins = std::min(kSparkBins, items.size());
  EquiHeightHistogram histogram{.height = static_cast<double>(sketch->count()) /
                                          static_cast<double>(bins)};
  auto item = items.begin();
  auto rank = static_cast<double>(item->weight);
  double start = low;
  for (size_t bin = 1; bin <= bins; ++bin) {
    while (rank < histogram.height * static_cast<double>(bin) && item + 1 != items.end()) {
      rank += static_cast<double>((++item)->weight);
    }
    double end = item->value / KllUnit(stats.kind);
    if (IsDiscrete(stats.kind)) end = std::round(end);
    // Floats are coarser than the bounds, which therefore have the last word.
    end = bin == bins ? high : std::clamp(end, start, high);
    histogram.bins.push_back({.low = std::exchange(start, end), .high = end});
  }
  ApportionDistinct(histogram, stats);
  return histogram;
}

}  // namespace statstore
