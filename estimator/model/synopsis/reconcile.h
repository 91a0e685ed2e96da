#pragma once

#include <algorithm>
#include <cmath>

#include "estimator/model/synopsis/constants.h"

namespace statstore::estimator {

// By what factor to correct a rate that takes conditions as independent. That rate `expected` so
// many sampled rows to pass, and `observed` did. A difference that chance explains leaves it nearly
// as it is, and a clear one gives the sample's rate.
inline double Reconcile(double expected, double observed) {
  if (expected <= 0) return 1;
  constexpr double kShape = kDependenceShape;
  // The odds of the observation under dependence, against those under a Poisson distribution.
  int sign = 0;
  const double log_odds =
      lgamma_r(observed + kShape, &sign) - lgamma_r(kShape, &sign) + kShape * std::log(kShape) -
      (observed + kShape) * std::log(expected + kShape) + expected + std::log(kDependenceOdds);
  // As in Shrink, the expectation counts for less when the sample is far above it.
  const double strength = kShape * std::sqrt(expected / std::max(expected, observed));
  const double if_dependent = (observed + strength) / (expected + strength);
  return std::pow(if_dependent, 1 / (1 + std::exp(-log_odds)));
}

// A sum of uneven terms from a sample.
struct Observation {
  void Add(double term) {
    sum += term;
    squares += term * term;
  }
  // It tells as much as so many equal terms of this size would.
  double Unit(double if_empty) const { return sum > 0 ? squares / sum : if_empty; }

  double sum = 0;
  double squares = 0;
};

}  // namespace statstore::estimator
