// The list of what is understood in a table's definition. Anything else raises a doubt.
#pragma once

#include "analyze/readers/layout.h"

namespace statstore::analyze {

// The table's parameter in which its owner names others that change nothing about its reading.
inline constexpr const char* kHarmlessParameter = "statstore.harmless";

// Hadoop expands a path that has one of these.
inline constexpr const char* kPatternCharacters = "*?[{\\";

// `layout` was made from the table and `descriptor`, which is its own or a partition's.
Doubt DoubtOfDefinition(const wire::Table& table, const wire::StorageDescriptor& descriptor,
                        const Layout& layout);

// `name` is a partition's, or empty.
Doubt DoubtOfPartition(const wire::Table& table, const std::string& name);

}  // namespace statstore::analyze
