#include "analyze/formats/iceberg/puffin.h"

#include <boost/json.hpp>

#include "common/bytes.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

constexpr std::string_view kPuffinMagic = "PFA1";
// The description's length, the flags and the magic number.
constexpr size_t kPuffinEndBytes = 12;

}  // namespace

PuffinFile PuffinFile::Of(const std::vector<PuffinBlob>& blobs) {
  std::string bytes(kPuffinMagic);
  boost::json::array descriptions;
  for (const PuffinBlob& blob : blobs) {
    boost::json::object description = blob.description;
    description["offset"] = bytes.size();
    description["length"] = blob.bytes.size();
    descriptions.push_back(std::move(description));
    bytes += blob.bytes;
  }
  const size_t footer_start = bytes.size();
  const std::string json = boost::json::serialize(boost::json::object{
      {"blobs", descriptions}, {"properties", boost::json::object{{"created-by", "statstore"}}}});
  (bytes += kPuffinMagic) += json;
  AppendLittle(bytes, static_cast<uint32_t>(json.size()));
  AppendLittle(bytes, uint32_t{0});
  bytes += kPuffinMagic;
  return {bytes, bytes.size() - footer_start};
}

std::vector<PuffinBlob> ReadPuffin(std::string_view file) {
  const size_t end = file.size() - std::min(file.size(), kPuffinEndBytes);
  ByteReader in(file.substr(end));
  const auto length = in.Little<uint32_t>();
  if (in.Little<uint32_t>() != 0 || in.Take(kPuffinMagic.size()) != kPuffinMagic || length > end) {
    throw Error(ErrorCode::kInvalidInput, "it is no Puffin file, or has a compressed footer");
  }
  std::vector<PuffinBlob> blobs;
  size_t left = file.size();
  const boost::json::value footer = boost::json::parse(file.substr(end - length, length));
  for (const boost::json::value& blob : footer.at("blobs").as_array()) {
    const auto size = blob.at("length").to_number<size_t>();
    const std::string_view bytes = file.substr(blob.at("offset").to_number<size_t>(), size);
    if (bytes.size() != size || size > left)
      throw Error(ErrorCode::kInvalidInput, "its blobs do not fit it");
    left -= size;
    PuffinBlob& added = blobs.emplace_back(blob.as_object(), std::string(bytes));
    added.description.erase("offset");
    added.description.erase("length");
  }
  return blobs;
}

}  // namespace statstore::analyze
