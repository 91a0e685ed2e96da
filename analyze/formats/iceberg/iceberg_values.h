// The values in a manifest, as cells of the current schema.
#pragma once

#include <string>
#include <vector>

#include "analyze/formats/iceberg/table_metadata.h"
#include "analyze/readers/avro_value.h"

namespace statstore::analyze {

// Equal for two tuples of one spec only if they are the same partition, also after a promotion.
std::string PartitionKeyOf(const std::vector<AvroValue>& tuple);

// `columns` are the layout's. Throws kInvalidInput for a value that is not of its column's type.
FilePartition ReadPartition(const Layout& layout, const std::vector<ScanColumn>& columns,
                            const PartitionSpec& spec, const std::vector<AvroValue>& tuple);

// From the single-value serialization. Nothing for a type without an order, or for a wrong length.
std::optional<Cell> CellOfBound(std::string_view bytes, const ColumnType& type, ValueForm form);

}  // namespace statstore::analyze
