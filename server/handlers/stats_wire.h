// Column statistics to and from the Thrift structs. Sentinels are converted here and nowhere else.
#pragma once

#include "catalog/statistics/statistics_writes.h"
#include "objects_types.h"
#include "server/transport/call.h"

namespace statstore::server {

// Negative counts and NaN become unknown, and damaged sketches absent. Throws kInvalidInput when
// the struct does not suit the column's type. Notes in `call` what the struct reveals.
catalog::NamedStats StatsFromWire(const wire::ColumnStatisticsObj& object, Call& call);

// In the form that a client of `generation` can read.
wire::ColumnStatisticsObj StatsToWire(const catalog::NamedStats& column, Generation generation);

}  // namespace statstore::server
