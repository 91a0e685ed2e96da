// The few S3 requests that Arrow cannot make. They use the endpoint, region and credentials that
// Arrow has found.
#pragma once

#include <arrow/filesystem/s3fs.h>

#include <map>
#include <string>

namespace statstore {

// By lower-case name.
using HttpHeaders = std::map<std::string, std::string>;

struct S3Request {
  const char* method = "GET";
  std::string bucket;
  std::string key;
  // Escaped, and sorted by name as the signature needs it.
  std::string query;
  HttpHeaders headers;
  std::string body;
  long timeout_seconds = 5;
};

struct S3Reply {
  // An error unless the store did what was asked. A refusal by a policy has the errno EACCES.
  arrow::Status ToStatus() const;
  // The text of the first XML element of that name, or empty.
  std::string Element(const std::string& name) const;

  std::string endpoint;
  long status = 0;
  HttpHeaders headers;
  std::string body;
};

// Tries again as S3Retries says. An error is returned only if no reply came.
arrow::Result<S3Reply> Send(const arrow::fs::S3FileSystem& store, const S3Request& request);

// Leaves the slashes.
std::string EscapeKey(std::string_view key);

// The SDK's own rule would wait out a store that hangs eleven times.
struct S3Retries {
  static constexpr int64_t kOfSilence = 2;
  // Such as a request to slow down.
  static constexpr int64_t kOfRefusal = 8;
  static constexpr int64_t kFirstDelayMillis = 25;
};

}  // namespace statstore
