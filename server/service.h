#pragma once

#include <memory>
#include <string>

namespace apache::thrift {
class TProcessor;
}

namespace statstore::catalog {
struct Metastore;
}

namespace statstore::server {

struct ServiceOptions {
  std::string installation_id;
  std::string warehouse;
  // The default for refusing column type changes that old files could not be read with.
  bool check_column_types = true;
  size_t synopsis_cache_bytes = size_t{512} << 20;
};

// The StatStore service, which includes the metastore's. One processor serves every connection.
std::shared_ptr<apache::thrift::TProcessor> MakeProcessor(catalog::Metastore& metastore,
                                                          ServiceOptions options);

}  // namespace statstore::server
