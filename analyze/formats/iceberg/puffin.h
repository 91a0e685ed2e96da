// Iceberg's file of statistics.
#pragma once

#include <boost/json/object.hpp>
#include <string>
#include <vector>

namespace statstore::analyze {

struct PuffinBlob {
  // As the footer has it, without its offset and length.
  boost::json::object description;
  std::string bytes;
};

struct PuffinFile {
  static PuffinFile Of(const std::vector<PuffinBlob>& blobs);

  std::string bytes;
  size_t footer_size = 0;
};

// Throws for damage, and for a compressed footer.
std::vector<PuffinBlob> ReadPuffin(std::string_view file);

}  // namespace statstore::analyze
