// AWS Signature Version 4. That of Debian 12's libcurl sorts the headers of SSE-KMS wrongly.
#pragma once

#include <string>

#include "warehouse/s3_requests.h"

namespace statstore {

// The request's headers with those that prove its body and its sender. `path` is escaped.
HttpHeaders SignedHeaders(const arrow::fs::S3FileSystem& store, const S3Request& request,
                          const std::string& host, const std::string& path);

}  // namespace statstore
