#pragma once

#include "analysis_types.h"
#include "catalog/metastore.h"

namespace statstore::catalog {

// Stores the results and flags them accurate, unless their files or metadata have changed since the
// plan was made. Throws kInvalidInput for a malformed result, and kNotFound if the table is no
// longer the plan's.
wire::PublishResponse PublishAnalysis(Metastore& metastore, const TableName& name,
                                      const wire::PublishRequest& request);

}  // namespace statstore::catalog
