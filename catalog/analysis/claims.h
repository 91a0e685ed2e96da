// Hands each table that needs attention to one watcher at a time. See runs.thrift.
#pragma once

#include "catalog/core/metastore.h"
#include "runs_types.h"

namespace statstore::catalog {

// These throw kInvalidInput for a time that is negative or over a year.
wire::ClaimResponse ClaimTable(Metastore& metastore, wire::ClaimRequest request);
bool RenewClaim(Metastore& metastore, const wire::ClaimUpdate& update);

bool ReleaseClaim(Metastore& metastore, const wire::ClaimUpdate& update);

}  // namespace statstore::catalog
