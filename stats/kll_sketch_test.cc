#include "stats/kll_sketch.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/java_vectors.h"

namespace statstore {
namespace {

TEST(KllSketch, RewritesDataSketchesBytesUnchanged) {
  for (const auto& vector : JavaVectors("kll")) {
    const std::string bytes = BytesOf(vector);
    EXPECT_EQ(KllSketch::Parse(bytes).value().Serialize(), bytes);
    for (size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_FALSE(KllSketch::Parse(bytes.substr(0, size)));
    }
  }
}

TEST(KllSketch, MergedRanksStayWithinTwoPercent) {
  constexpr int kParts = 100;
  constexpr int kEach = 1000;
  KllSketch merged;
  for (int part = 0; part < kParts; ++part) {
    KllSketch sketch;
    for (int i = 0; i < kEach; ++i) sketch.Add(static_cast<float>(part * kEach + i));
    ASSERT_TRUE(merged.Merge(KllSketch::Parse(sketch.Serialize()).value()));
  }
  EXPECT_EQ(merged.max(), kParts * kEach - 1);
  EXPECT_LT(merged.Serialize().size(), 3000U);
  uint64_t rank = 0;
  for (const KllSketch::Item& item : merged.SortedItems()) {
    rank += item.weight;
    EXPECT_NEAR(static_cast<double>(rank), item.value, 0.02 * kParts * kEach);
  }
  EXPECT_EQ(rank, uint64_t{kParts} * kEach);
}

TEST(KllSketch, WeightedValuesKeepTheirCountThroughTheEncoding) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<int16_t, uint32_t>>& values) {
    KllSketch sketch;
    uint64_t count = 0;
    for (const auto& [value, weight] : values) {
      sketch.Add(value, weight);
      count += weight;
    }
    RC_ASSERT(KllSketch::Parse(sketch.Serialize()).value().count() == count);
  }));
}

}  // namespace
}  // namespace statstore
