// C++ values as PostgreSQL parameters and results, in the binary format.
//
// A string is always a bytea. An empty optional is NULL, and a vector is an array.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "common/bytes.h"

struct pg_result;

namespace statstore::storage {

template <typename T>
struct SqlType;

template <>
struct SqlType<int64_t> {
  static constexpr uint32_t kOid = 20;
  static constexpr uint32_t kArrayOid = 1016;
  static void Append(std::string& out, int64_t value) { AppendBig(out, value); }
  static int64_t Read(std::string_view bytes) { return ByteReader(bytes).Big<int64_t>(); }
};

template <>
struct SqlType<double> {
  static constexpr uint32_t kOid = 701;
  static constexpr uint32_t kArrayOid = 1022;
  static void Append(std::string& out, double value) { AppendBig(out, value); }
  static double Read(std::string_view bytes) { return ByteReader(bytes).Big<double>(); }
};

template <>
struct SqlType<bool> {
  static constexpr uint32_t kOid = 16;
  static void Append(std::string& out, bool value) { out += value ? '\1' : '\0'; }
  static bool Read(std::string_view bytes) { return ByteReader(bytes).Byte() != 0; }
};

template <>
struct SqlType<std::string_view> {
  static constexpr uint32_t kOid = 17;
  static constexpr uint32_t kArrayOid = 1001;
  static void Append(std::string& out, std::string_view value) { out += value; }
  static std::string_view Read(std::string_view bytes) { return bytes; }
};

template <>
struct SqlType<std::string> : SqlType<std::string_view> {
  static std::string Read(std::string_view bytes) { return std::string(bytes); }
};

// An array parameter that is encoded as it is filled.
template <typename T>
class SqlArray {
 public:
  void Add(const std::optional<T>& value) {
    ++size_;
    const size_t start = elements_.size();
    AppendBig<int32_t>(elements_, -1);
    if (!value) return;
    SqlType<T>::Append(elements_, *value);
    std::string length;
    AppendBig(length, static_cast<uint32_t>(elements_.size() - start - sizeof(int32_t)));
    elements_.replace(start, length.size(), length);
  }

  std::string Encode() const {
    std::string out;
    // Dimensions, "has nulls" (which the server works out), element type, size, first index.
    for (const uint32_t field : {1U, 0U, SqlType<T>::kOid, size_, 1U}) AppendBig(out, field);
    out += elements_;
    return out;
  }

 private:
  std::string elements_;
  uint32_t size_ = 0;
};

using BytesArray = SqlArray<std::string_view>;
using IntArray = SqlArray<int64_t>;

struct Parameter {
  template <typename T>
  Parameter(const T& value) : oid(SqlType<T>::kOid), bytes(std::in_place) {
    SqlType<T>::Append(*bytes, value);
  }
  template <typename T>
  Parameter(const std::optional<T>& value) : oid(SqlType<T>::kOid) {
    if (value) SqlType<T>::Append(bytes.emplace(), *value);
  }
  template <typename T>
  Parameter(const SqlArray<T>& array) : oid(SqlType<T>::kArrayOid), bytes(array.Encode()) {}
  template <typename T>
  Parameter(const std::vector<T>& values) : oid(SqlType<T>::kArrayOid) {
    SqlArray<std::conditional_t<std::is_same_v<T, std::string>, std::string_view, T>> array;
    for (const T& value : values) array.Add(value);
    bytes = array.Encode();
  }

  uint32_t oid;
  std::optional<std::string> bytes;
};

// The rows of one statement. Views of strings live as long as the result.
class Result {
 public:
  // Reads one row's columns from left to right.
  class Row {
   public:
    Row(const Result& result, int row) : result_(&result), row_(row) {}

    template <typename T>
    std::optional<T> Optional() {
      const auto bytes = result_->Cell(row_, column_++);
      return bytes ? std::optional<T>(SqlType<T>::Read(*bytes)) : std::nullopt;
    }
    int64_t Int() { return Optional<int64_t>().value(); }
    std::string_view Bytes() { return Optional<std::string_view>().value(); }

    // A row doubles as the iterator over rows.
    Row operator*() const { return *this; }
    void operator++() { ++row_; }
    bool operator!=(const Row& other) const { return row_ != other.row_; }

   private:
    const Result* result_;
    int row_;
    int column_ = 0;
  };

  explicit Result(pg_result* result);

  int size() const;
  bool empty() const { return size() == 0; }
  Row begin() const { return {*this, 0}; }
  Row end() const { return {*this, size()}; }
  pg_result* get() const { return result_.get(); }

  // The first column of every row.
  template <typename T>
  std::vector<T> Column() const {
    std::vector<T> values;
    values.reserve(size());
    for (Row row : *this) values.push_back(row.Optional<T>().value());
    return values;
  }

 private:
  std::optional<std::string_view> Cell(int row, int column) const;

  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

}  // namespace statstore::storage
