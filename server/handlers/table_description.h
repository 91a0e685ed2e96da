#pragma once

#include "catalog/core/metastore.h"
#include "statstore_types.h"

namespace statstore::server {

// What the estimator would see of the table, or of the partitions that the request names.
wire::TableDescription DescribeTable(catalog::Metastore& metastore,
                                     const wire::DescribeRequest& request);

}  // namespace statstore::server
