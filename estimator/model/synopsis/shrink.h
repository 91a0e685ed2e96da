#pragma once

#include <algorithm>
#include <cmath>

namespace statstore::estimator {

// A rate, from `passed` of `tried` sampled rows and a `prior` that is worth as many rows as would
// give `strength` passes. The prior counts for less when the sample is far above it, since
// correlations come in all sizes.
inline double Shrink(double passed, double tried, double prior, double strength) {
  if (tried <= 0) return prior;
  if (prior <= 0) return passed / tried;
  const double rows = strength / std::sqrt(prior * std::max(prior, passed / tried));
  return (passed + rows * prior) / (tried + rows);
}

}  // namespace statstore::estimator
