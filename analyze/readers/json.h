// JSON metadata. Whatever is not as a caller asks for it throws kInvalidInput, and names the key.
#pragma once

#include <simdjson.h>

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.h"

namespace statstore::analyze {

// Valid until its JsonReader parses again. JSON's null counts as absent.
class Json {
 public:
  Json() = default;
  Json(simdjson::dom::element element, std::string_view key) : key_(key) {
    if (!element.is_null()) element_ = element;
  }

  explicit operator bool() const { return element_.has_value(); }
  bool is_text() const { return element_ && element_->is_string(); }
  bool is_list() const { return element_ && element_->is_array(); }

  // Absent if this is. `key` must outlive the result.
  Json operator[](std::string_view key) const {
    simdjson::dom::element found;
    if (element_ && As<simdjson::dom::object>("an object")[key].get(found) == simdjson::SUCCESS) {
      return {found, key};
    }
    Json absent;
    absent.key_ = key;
    return absent;
  }

  std::string_view Text() const { return As<std::string_view>("text"); }
  std::string_view TextOr(std::string_view usual) const { return element_ ? Text() : usual; }
  int64_t Integer() const { return As<int64_t>("a whole number"); }
  int64_t IntegerOr(int64_t usual) const { return element_ ? Integer() : usual; }
  bool Boolean() const { return As<bool>("true or false"); }
  // Text as it is, and anything else as JSON.
  std::string Spelling() const {
    return is_text() ? std::string(Text()) : simdjson::minify(element_.value());
  }

  // These two give none if it is absent.
  std::vector<Json> Items() const {
    std::vector<Json> items;
    if (!element_) return items;
    for (const auto item : As<simdjson::dom::array>("a list")) items.emplace_back(item, key_);
    return items;
  }
  std::vector<std::pair<std::string_view, Json>> Entries() const {
    std::vector<std::pair<std::string_view, Json>> entries;
    if (!element_) return entries;
    for (const auto [key, value] : As<simdjson::dom::object>("an object")) {
      entries.emplace_back(key, Json(value, key));
    }
    return entries;
  }

 private:
  template <typename Value>
  Value As(std::string_view kind) const {
    Value value{};
    if (element_ && element_->get(value) == simdjson::SUCCESS) return value;
    throw Error(ErrorCode::kInvalidInput, "'{}' {} {}", key_.substr(0, 100),
                element_ ? "must be" : "is missing, and must be", kind);
  }

  std::optional<simdjson::dom::element> element_;
  std::string_view key_;
};

class JsonReader {
 public:
  JsonReader() {
    constexpr size_t kDeepest = 200;
    std::ignore = parser_.allocate(0, kDeepest);
  }

  Json Parse(std::string_view text) {
    simdjson::dom::element root;
    if (const auto error = parser_.parse(std::to_address(text.begin()), text.size()).get(root)) {
      throw Error(ErrorCode::kInvalidInput, "it is not JSON: {}", simdjson::error_message(error));
    }
    return {root, "the whole"};
  }

 private:
  simdjson::dom::parser parser_;
};

}  // namespace statstore::analyze
