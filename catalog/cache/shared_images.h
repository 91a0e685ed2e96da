// Lends out the images that a server keeps of its tables, each to one call at a time.
#pragma once

#include <functional>

#include "catalog/cache/table_image.h"
#include "catalog/core/metastore.h"

namespace statstore::catalog {

// What a call does when another one is using the table's image.
enum class IfBusy {
  // For work that grows with the table, and should be done once.
  kWait,
  // If one call holds the image for long, it reads what it needs into an image of its own.
  kReadAlone,
};

using ImageBody = std::function<void(TableImage&)>;

// `body` gets an image that is at least as new as any write that was acknowledged before this call.
// It may run several times. If the image has all that it asks for, this takes one round trip.
// Throws kNotFound for an unknown table.
void ReadImage(Metastore& metastore, const TableName& name, IfBusy if_busy, const ImageBody& body);

// The same within a transaction that sees the committed version `table`.
void ReadImage(Metastore& metastore, storage::Connection& db, const storage::TableRecord& table,
               const ImageBody& body);

}  // namespace statstore::catalog
