#include "stats/ndv_sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "common/bytes.h"

namespace statstore {
namespace {

constexpr std::string_view kFmMagic = "FM";
constexpr double kFmCorrection = 0.77351;

}  // namespace

std::optional<NdvSketch> NdvSketch::Parse(std::string_view bytes) {
  if (!bytes.starts_with(kFmMagic)) {
    auto hll = HiveHll::Parse(bytes);
    if (!hll) return std::nullopt;
    return NdvSketch(std::move(*hll));
  }
  ByteReader reader(bytes.substr(kFmMagic.size()));
  const size_t count = reader.Little<uint16_t>();
  if (count == 0 || reader.remaining() != count * sizeof(uint32_t)) return std::nullopt;
  FmVectors vectors(count);
  for (uint32_t& vector : vectors) vector = reader.Little<uint32_t>();
  return NdvSketch(std::move(vectors));
}

std::string NdvSketch::Serialize() const {
  if (const auto* hll = std::get_if<HiveHll>(&state_)) return hll->Serialize();
  const auto& vectors = std::get<FmVectors>(state_);
  std::string out(kFmMagic);
  AppendLittle(out, static_cast<uint16_t>(vectors.size()));
  for (const uint32_t vector : vectors) AppendLittle(out, vector);
  return out;
}

bool NdvSketch::Merge(const NdvSketch& other) {
  if (state_.index() != other.state_.index()) return false;
  if (auto* hll = std::get_if<HiveHll>(&state_)) {
    hll->Merge(std::get<HiveHll>(other.state_));
    return true;
  }
  auto& mine = std::get<FmVectors>(state_);
  const auto& theirs = std::get<FmVectors>(other.state_);
  if (mine.size() != theirs.size()) return false;
  std::ranges::transform(mine, theirs, mine.begin(), std::bit_or());
  return true;
}

size_t NdvSketch::HeapBytes() const {
  const auto* hll = std::get_if<HiveHll>(&state_);
  return hll != nullptr ? hll->HeapBytes() : std::get<FmVectors>(state_).size() * sizeof(uint32_t);
}

int64_t NdvSketch::Estimate() const {
  if (const auto* hll = std::get_if<HiveHll>(&state_)) return hll->Estimate();
  const auto& vectors = std::get<FmVectors>(state_);
  double first_clear_bits = 0;
  for (const uint32_t vector : vectors) first_clear_bits += std::countr_one(vector);
  return static_cast<int64_t>(std::exp2(first_clear_bits / static_cast<double>(vectors.size())) /
                              kFmCorrection);
}

}  // namespace statstore
