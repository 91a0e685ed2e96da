// Turns Arrow's failures into Error.
#pragma once

#include <arrow/result.h>

#include <utility>

#include "common/error.h"

namespace statstore::analyze {

inline void OrThrow(const arrow::Status& status) {
  if (!status.ok()) throw Error(ErrorCode::kFailed, "{}", status.message());
}

template <typename T>
T OrThrow(arrow::Result<T> result) {
  OrThrow(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace statstore::analyze
