#include "stats/theta_sketch.h"

#include <algorithm>

#include "common/bytes.h"

namespace statstore {
namespace {

constexpr uint8_t kThetaVersion = 3;
constexpr uint8_t kCompactFamily = 3;
constexpr uint16_t kHashOfSeed = 0x93CC;
enum ThetaFlag : uint8_t { kReadOnly = 2, kNoValues = 4, kCompactForm = 8, kAscending = 16 };

}  // namespace

void ThetaSketch::Trim() {
  std::ranges::sort(hashes_);
  hashes_.erase(std::ranges::unique(hashes_).begin(), hashes_.end());
  if (hashes_.size() > kNominalSize) theta_ = std::min(theta_, hashes_[kNominalSize]);
  hashes_.erase(std::ranges::lower_bound(hashes_, theta_), hashes_.end());
}

void ThetaSketch::Merge(const ThetaSketch& other) {
  theta_ = std::min(theta_, other.theta_);
  hashes_.insert(hashes_.end(), other.hashes_.begin(), other.hashes_.end());
  Trim();
}

double ThetaSketch::Estimate() {
  Trim();
  return static_cast<double>(hashes_.size()) * (0x1p63 / static_cast<double>(theta_));
}

std::string ThetaSketch::Serialize() {
  Trim();
  const uint8_t words = theta_ < INT64_MAX ? 3 : hashes_.empty() ? 1 : 2;
  const uint8_t flags = kReadOnly | kCompactForm | kAscending | (words == 1 ? kNoValues : 0);
  std::string bytes;
  for (const uint8_t byte : {words, kThetaVersion, kCompactFamily, uint8_t{0}, uint8_t{0}, flags}) {
    AppendLittle(bytes, byte);
  }
  AppendLittle(bytes, kHashOfSeed);
  if (words == 1) return bytes;
  AppendLittle(bytes, static_cast<uint32_t>(hashes_.size()));
  // The rate at which values were sampled beforehand.
  AppendLittle(bytes, 1.0F);
  if (words == 3) AppendLittle(bytes, theta_);
  for (const uint64_t hash : hashes_) AppendLittle(bytes, hash);
  return bytes;
}

std::optional<ThetaSketch> ThetaSketch::Parse(std::string_view bytes) {
  ByteReader in(bytes);
  const uint8_t words = in.Byte();
  const bool is_known = in.Byte() == kThetaVersion;
  in.Take(6);
  ThetaSketch sketch;
  const uint32_t count = words > 1 ? static_cast<uint32_t>(in.Little<uint64_t>()) : 0;
  if (words > 2) sketch.theta_ = in.Little<uint64_t>();
  if (!is_known || count > kNominalSize || sketch.theta_ == 0) return std::nullopt;
  for (uint32_t i = 0; i < count; ++i) sketch.hashes_.push_back(in.Little<uint64_t>());
  return in.Finished() ? std::optional(std::move(sketch)) : std::nullopt;
}

}  // namespace statstore
