// The parsers of what an Iceberg, Delta or Avro table's directory holds.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace statstore {

// `tables` is the folder that write_tables.py filled. Empty for a name that is none of these.
std::function<void(std::string_view)> FindTableFileParser(const std::string& name,
                                                          const std::string& tables);

}  // namespace statstore
