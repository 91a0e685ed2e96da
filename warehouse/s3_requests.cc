#include "warehouse/s3_requests.h"

#include <arrow/util/io_util.h>
#include <arrow/util/uri.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <thread>

#include "common/text.h"
#include "warehouse/s3_signature.h"

namespace statstore {
namespace {

constexpr long kConnectSeconds = 3;
constexpr long kFirstRedirect = 300;
constexpr long kForbidden = 403;
constexpr long kTooManyRequests = 429;
constexpr long kFirstServerError = 500;

struct S3Address {
  std::string scheme;
  std::string host;
  std::string path;
};

S3Address AddressOf(const arrow::fs::S3FileSystem& store, const S3Request& request) {
  const arrow::fs::S3Options options = store.options();
  const std::string bucket = EscapeKey(request.bucket);
  const std::string key = "/" + EscapeKey(request.key);
  std::string endpoint = options.endpoint_override;
  if (endpoint.empty()) {
    const std::string region = store.region();
    endpoint = fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
    // A name with a dot would not match the certificate.
    if (bucket.find('.') == std::string::npos)
      return {options.scheme, bucket + "." + endpoint, key};
  }
  S3Address address{options.scheme};
  if (const size_t end = endpoint.find("://"); end != std::string::npos) {
    address.scheme = endpoint.substr(0, end);
    endpoint.erase(0, end + 3);
  }
  if (!endpoint.ends_with('/')) endpoint += '/';
  address.host = endpoint.substr(0, endpoint.find('/'));
  address.path = endpoint.substr(address.host.size()) + bucket + (request.key.empty() ? "" : key);
  return address;
}

size_t AppendToBody(const char* bytes, size_t /*one*/, size_t size, void* body) {
  static_cast<std::string*>(body)->append(bytes, size);
  return size;
}

arrow::Result<S3Reply> SendOnce(const arrow::fs::S3FileSystem& store, const S3Request& request) {
  // It keeps its connections open.
  thread_local const std::unique_ptr<CURL, void (*)(CURL*)> kHandle(curl_easy_init(),
                                                                    curl_easy_cleanup);
  CURL* const curl = kHandle.get();
  curl_easy_reset(curl);
  const auto [scheme, host, path] = AddressOf(store, request);
  const std::string url = fmt::format("{}://{}{}{}{}", scheme, host, path,
                                      request.query.empty() ? "" : "?", request.query);
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> lines(nullptr, curl_slist_free_all);
  for (const auto& [name, value] : SignedHeaders(store, request, host, path)) {
    lines.reset(curl_slist_append(lines.release(), fmt::format("{}: {}", name, value).c_str()));
  }
  S3Reply reply{.endpoint = scheme + "://" + host};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
  curl_easy_setopt(curl, CURLOPT_NOBODY, request.method == std::string_view("HEAD") ? 1L : 0L);
  if (!request.body.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines.get());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, AppendToBody);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, request.timeout_seconds);
  // As for Arrow's own requests.
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (const char* authorities = secure_getenv("SSL_CERT_FILE")) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
  }
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return arrow::Status::IOError("the S3 store at ", reply.endpoint,
                                  " does not answer: ", curl_easy_strerror(code));
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr;) {
    reply.headers[Lower(header->name)] = header->value;
  }
  return reply;
}

}  // namespace

arrow::Status S3Reply::ToStatus() const {
  // A copy that fails after it has begun, and a deletion of several objects, still have the status
  // 200.
  if (status < kFirstRedirect && body.find("<Error>") == std::string::npos)
    return arrow::Status::OK();
  const arrow::Status failure =
      arrow::Status::IOError(Trim(fmt::format("the S3 store at {} answers {} {} {}", endpoint,
                                              status, Element("Code"), Element("Message"))));
  return status == kForbidden ? failure.WithDetail(arrow::internal::StatusDetailFromErrno(EACCES))
                              : failure;
}

std::string S3Reply::Element(const std::string& name) const {
  const size_t tag = body.find("<" + name + ">");
  if (tag == std::string::npos) return "";
  const size_t start = body.find('>', tag) + 1;
  return body.substr(start, body.find('<', start) - start);
}

arrow::Result<S3Reply> Send(const arrow::fs::S3FileSystem& store, const S3Request& request) {
  for (int64_t retries = 0;; ++retries) {
    arrow::Result<S3Reply> reply = SendOnce(store, request);
    if (reply.ok() && reply->status < kFirstServerError && reply->status != kTooManyRequests) {
      return reply;
    }
    if (retries >= (reply.ok() ? S3Retries::kOfRefusal : S3Retries::kOfSilence)) return reply;
    std::this_thread::sleep_for(std::chrono::milliseconds(S3Retries::kFirstDelayMillis << retries));
  }
}

std::string EscapeKey(std::string_view key) {
  return boost::replace_all_copy(arrow::util::UriEscape(key), "%2F", "/");
}

}  // namespace statstore
