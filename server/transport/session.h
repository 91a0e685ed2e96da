#pragma once

#include <algorithm>
#include <optional>

#include "common/text.h"

namespace statstore::server {

// The protocol has no handshake, so a client's generation is the newest that it has shown.
enum class Generation {
  kHive2,  // Also Spark and Trino. Cannot read binary sketches.
  kHive3,  // Names catalogs.
  kHive4,  // Names engines, and needs timestamp statistics in their own struct.
};

struct EncodedElements {
  size_t count = 0;
  std::string bytes;
};

// What the server remembers about one connection. It is used by one call at a time.
struct Session {
  static constexpr size_t kMostObjects = 100;
  static constexpr size_t kLongestUserName = 256;

  std::string address;
  // Who the caller proved to be. Empty when authentication is off.
  std::string principal;
  // Who set_ugi said it is. It is only logged.
  std::string claimed_user;

  Generation generation = Generation::kHive2;
  // Set by setMetaConf, under the names that start with "metastore.".
  Parameters settings;
  // Of the current call: its protocol, and the contents of its reply's first list or map, if the
  // handler has left that empty.
  bool compact = false;
  std::optional<EncodedElements> elements;
  // What the current call is about: names such as "hive.sales.orders", and partitions' values.
  std::vector<std::string> objects;
  std::vector<std::vector<std::string>> partitions;

  void Reveal(Generation shown) { generation = std::max(generation, shown); }

  // The session of the call that this thread is handling.
  static inline thread_local Session* current = nullptr;
};

}  // namespace statstore::server
