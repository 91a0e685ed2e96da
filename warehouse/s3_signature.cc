#include "warehouse/s3_signature.h"

#include <arrow/util/base64.h>
#include <fmt/chrono.h>
#include <openssl/evp.h>

#include <array>
#include <boost/algorithm/hex.hpp>

namespace statstore {
namespace {

std::string Digest(const char* algorithm, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  size_t size = 0;
  // MD5 is only a checksum here, so it may come from outside a FIPS module.
  EVP_Q_digest(nullptr, algorithm, "-fips", bytes.data(), bytes.size(), digest.data(), &size);
  return {digest.data(), digest.data() + size};
}

std::string Hmac(std::string_view key, std::string_view text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> mac{};
  size_t size = 0;
  EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(),
            reinterpret_cast<const unsigned char*>(text.data()), text.size(), mac.data(),
            mac.size(), &size);
  return {mac.data(), mac.data() + size};
}

std::string HexSha256(std::string_view bytes) {
  return boost::algorithm::hex_lower(Digest("SHA256", bytes));
}

}  // namespace

HttpHeaders SignedHeaders(const arrow::fs::S3FileSystem& store, const S3Request& request,
                          const std::string& host, const std::string& path) {
  HttpHeaders headers = request.headers;
  headers["host"] = host;
  if (!request.body.empty()) {
    headers["content-md5"] = arrow::util::base64_encode(Digest("MD5", request.body));
  }
  const arrow::fs::S3Options options = store.options();
  std::string access_key;
  std::string key;
  std::string token;
  // They may be renewed between one look and the next.
  while (access_key != options.GetAccessKey()) {
    access_key = options.GetAccessKey();
    key = "AWS4" + options.GetSecretKey();
    token = options.GetSessionToken();
  }
  if (access_key.empty()) return headers;
  if (!token.empty()) headers["x-amz-security-token"] = token;
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  const std::string content = HexSha256(request.body);
  headers["x-amz-date"] = time;
  headers["x-amz-content-sha256"] = content;

  std::string lines;
  std::string names;
  for (const auto& [name, value] : headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names.append(names.empty() ? "" : ";").append(name);
  }
  const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path,
                                            request.query, lines, names, content);
  const std::array<std::string, 4> scope_parts{time.substr(0, time.find('T')), store.region(), "s3",
                                               "aws4_request"};
  for (const std::string& part : scope_parts) key = Hmac(key, part);
  const std::string scope = fmt::format("{}", fmt::join(scope_parts, "/"));
  const std::string signature =
      Hmac(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, HexSha256(canonical)));
  headers["authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", access_key,
                  scope, names, boost::algorithm::hex_lower(signature));
  return headers;
}

}  // namespace statstore
