#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <vector>

namespace statstore {

// Estimates the distinct values of parts that have no sketches. Each part spreads its values evenly
// over its range, and where ranges overlap the sparser part's values are taken to be among the
// denser part's. So equal ranges give the largest count, and disjoint ones the sum. The order of
// merging does not matter.
class ValueRanges {
 public:
  ValueRanges() = default;
  // From `begin` up to `end`. If those are equal, the values are at that point.
  ValueRanges(long double begin, long double end, long double distinct);

  void Merge(const ValueRanges& other);
  long double Distinct() const;
  size_t HeapBytes() const { return (pieces_.size() + points_.size()) * sizeof(Piece); }

 private:
  struct Piece {
    long double begin;
    long double end;
    // Values for each unit, or all of them for a point.
    long double density;
  };

  // Ascending and disjoint.
  boost::container::small_vector<Piece, 1> pieces_;
  std::vector<Piece> points_;
};

}  // namespace statstore
