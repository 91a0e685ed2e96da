#include "stats/ndv_sketch.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/java_vectors.h"

namespace statstore {
namespace {

HiveHll HllOfRange(int64_t first, int64_t last, HiveHll sketch = {}) {
  for (int64_t value = first; value <= last; ++value) sketch.Add(HiveHashInteger(value));
  return sketch;
}

TEST(HiveHll, HashesAsHiveDoes) {
  EXPECT_EQ(HiveHashInteger(1), 0x5eed69e306243ee7U);
  EXPECT_EQ(HiveHashDouble(1.5), 0xb5287d1c9cb637faU);
  EXPECT_EQ(HiveHash("hello world"), 0xb868febc7ed7b2acU);
}

TEST(HiveHll, HoldsWhatHiveHoldsForTheSameValues) {
  for (const int64_t count : {1, 3, 100, 154, 3000, 1'000'000}) {
    const std::string bytes = JavaBytes("hll", ("integers 1.." + std::to_string(count)).c_str());
    EXPECT_EQ(HiveHll::Parse(bytes).value().Serialize(), HllOfRange(1, count).Serialize());
    // Hive 4 leaves sparse entries unsorted, and corrects 3,000 by a table that we do not use.
    if (count != 100 && count != 3000) {
      EXPECT_EQ(HllOfRange(1, count).Serialize(), bytes);
    }
  }
  EXPECT_EQ(HiveHll().Serialize(), JavaBytes("hll", "none"));
  EXPECT_NEAR(HllOfRange(1, 3000).Estimate(), 3004, 30);
}

TEST(HiveHll, FoldsAHigherPrecisionIntoALowerOne) {
  const HiveHll empty_of_precision_14 = HiveHll::Parse(std::string("HLL\xe0\1\0", 6)).value();
  for (const int64_t count : {50, 2000, 20'000}) {
    HiveHll merged;
    merged.Merge(HllOfRange(1, count, empty_of_precision_14));
    EXPECT_EQ(merged.Serialize(), HllOfRange(1, count).Serialize());
  }
}

TEST(HiveHll, AUnionIsTheSketchOfAllTheValues) {
  EXPECT_TRUE(rc::check([] {
    const int64_t start = *rc::gen::inRange(1, 300);
    const int64_t cut = start + *rc::gen::inRange(0, 300);
    const int64_t end = cut + *rc::gen::inRange(0, 300);
    HiveHll merged = HllOfRange(start, end);
    merged.Merge(HllOfRange(1, cut));
    RC_ASSERT(merged.Serialize() == HllOfRange(1, end).Serialize());
  }));
}

TEST(NdvSketch, MergesFlajoletMartinOnlyWithItsLike) {
  const std::string bytes = BytesOf(JavaVectors("fm").at(0));
  NdvSketch sketch = NdvSketch::Parse(bytes).value();
  EXPECT_EQ(sketch.Estimate(), 10);
  EXPECT_FALSE(sketch.Merge(NdvSketch::Parse(HiveHll().Serialize()).value()));
  EXPECT_FALSE(sketch.Merge(NdvSketch::Parse(std::string("FM\1\0\1\0\0\0", 8)).value()));
  EXPECT_EQ(sketch.Serialize(), bytes);
  EXPECT_TRUE(
      sketch.Merge(NdvSketch::Parse(std::string("FM\2\0\x10\0\0\0\x1c\0\0\0", 12)).value()));
  EXPECT_EQ(sketch.Estimate(), 58);
}

TEST(NdvSketch, RefusesEveryTruncationAndExtension) {
  for (const char* kind : {"hll", "fm"}) {
    for (const auto& vector : JavaVectors(kind)) {
      const std::string bytes = BytesOf(vector);
      EXPECT_FALSE(NdvSketch::Parse(bytes + '\0'));
      for (size_t size = 0; size < bytes.size(); ++size) {
        EXPECT_FALSE(NdvSketch::Parse(bytes.substr(0, size)));
      }
    }
  }
}

}  // namespace
}  // namespace statstore
