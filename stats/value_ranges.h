#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <vector>

#include "stats/column_stats.h"

namespace statstore {

// Estimates the distinct values of parts that have no sketches. Each part spreads its values evenly
// over its range, and where ranges overlap the sparser part's values are taken to be among the
// denser part's. So equal ranges give the largest count, and disjoint ones the sum. The order of
// merging does not matter.
class ValueRanges {
 public:
  ValueRanges() = default;
  // Of one part. Bounds that are reversed or infinite give no range.
  ValueRanges(const Bound& low, const Bound& high, ValueKind kind, int64_t distinct);

  void Merge(const ValueRanges& other);
  // Joins the nearest ranges until at most `limit` are left. Distinct stays as it is, but a part
  // that is merged later and lies in a closed gap counts as overlapping.
  void Coarsen(size_t limit);
  long double Distinct() const;
  size_t HeapBytes() const { return (pieces_.size() + points_.size()) * sizeof(Piece); }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(of_doubles_, pieces_, points_);
  }

 private:
  // From `begin` up to `end`, or at one point. They are integers, or doubles as by EncodeDouble.
  struct Piece {
    int64_t begin;
    int64_t end;
    // Values for each unit, or all of them for a point.
    double density;

    template <typename Archive>
    void Transfer(Archive& archive) {
      archive(begin, end, density);
    }
  };

  long double Width(const Piece& piece) const;
  // `range` has all its values in the place of a density, and lies after all that there are.
  void Append(const Piece& range);
  // The same ranges with all their values in the place of a density, ascending and disjoint.
  std::vector<Piece> Counted() const;

  bool of_doubles_ = false;
  // Ascending and disjoint.
  boost::container::small_vector<Piece, 1> pieces_;
  std::vector<Piece> points_;
};

}  // namespace statstore
