#pragma once

#include <boost/json/object.hpp>

#include "analyze/formats/iceberg/table_metadata.h"

namespace statstore::analyze {

// The text of the metadata that follows `table`, which is at `previous`. It has `statistics` in
// place of the entry for the same snapshot. Whatever it need not change is copied as it is spelled.
std::string NextMetadata(const TableMetadata& table, std::string_view previous,
                         const boost::json::object& statistics);

// New names in the table's directory for metadata.
Location NextMetadataFile(const TableMetadata& table, const Location& previous);
Location NewStatisticsFile(const TableMetadata& table, int64_t snapshot);

}  // namespace statstore::analyze
