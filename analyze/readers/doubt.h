#pragma once

#include <string>

namespace statstore::analyze {

// Why an engine might read other rows or values than `analyze` does. Statistics with a doubt are
// estimates: no proof, bound or exact answer rests on them.
struct Doubt {
  // A clause such as "the column a has a collation". Empty if there is no doubt.
  std::string reason;
  // The accuracy flag is a promise to Hive alone, so it stays if only other engines might differ.
  bool hive_may_differ = false;

  static Doubt OfAnyEngine(std::string reason) { return {std::move(reason), true}; }
  static Doubt OfOthersThanHive(std::string reason) { return {std::move(reason), false}; }

  explicit operator bool() const { return !reason.empty(); }

  // Keeps the graver one, or else the first.
  void Add(const Doubt& other) {
    if (!*this || (other.hive_may_differ && !hive_may_differ)) *this = other;
  }
};

}  // namespace statstore::analyze
