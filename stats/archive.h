// Stores a value whose type lists its members in a `Transfer` function, in cereal's portable binary
// form. It is for what the server derives and can derive again: a change to any such list needs a
// new header, and a migration that has the values made anew.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "stats/decimal.h"
#include "stats/packing.h"

// NOLINTBEGIN(readability-identifier-naming): cereal looks for these names.
namespace cereal {

template <typename Archive, typename Value>
auto serialize(Archive& archive, Value& value) -> decltype(value.Transfer(archive)) {
  value.Transfer(archive);
}

template <typename Archive>
void save(Archive& archive, const statstore::Decimal& number) {
  archive(number.ToString());
}

template <typename Archive>
void load(Archive& archive, statstore::Decimal& number) {
  std::string text;
  archive(text);
  number = statstore::Decimal::Parse(text).value();
}

template <typename Archive, typename Item>
void save(Archive& archive, const boost::container::small_vector<Item, 1>& items) {
  archive(std::vector(items.begin(), items.end()));
}

template <typename Archive, typename Item>
void load(Archive& archive, boost::container::small_vector<Item, 1>& items) {
  std::vector<Item> loaded;
  archive(loaded);
  items.assign(loaded.begin(), loaded.end());
}

}  // namespace cereal
// NOLINTEND(readability-identifier-naming)

namespace statstore {

template <typename... Values>
std::string ToArchive(std::string_view header, const Values&... values) {
  std::ostringstream out;
  cereal::PortableBinaryOutputArchive archive(out);
  archive(values...);
  return Pack(header, out.view());
}

// Returns false for damaged bytes and for another header.
template <typename... Values>
bool FromArchive(std::string_view header, std::string_view bytes, Values&... values) try {
  auto plain = Unpack(header, bytes, INT32_MAX);
  if (!plain) return false;
  std::istringstream in(std::move(*plain));
  cereal::PortableBinaryInputArchive archive(in);
  archive(values...);
  return true;
} catch (const cereal::Exception&) {
  return false;
}

}  // namespace statstore
