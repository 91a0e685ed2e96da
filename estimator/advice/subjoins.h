#pragma once

#include <vector>

#include "estimator/advice/join_advice.h"

namespace statstore::estimator {

// Every subset of the inputs that the nest's conditions connect, smallest first, under the
// conditions that read it alone. `rows` and `upper_bound` are those of all the inputs. Throws
// kInvalidInput if there are more than kMaxSubjoins. If there are more than `most`, the largest
// sizes above two are left out instead.
std::vector<Subjoin> ListSubjoins(const JoinNest& nest, const SubjoinModel& model, double rows,
                                  std::optional<double> upper_bound, std::optional<size_t> most);

}  // namespace statstore::estimator
