// Arrow's S3 file system asks about the bucket and about missing objects, and writes to every
// parent of a new directory. A policy for one prefix forbids all that. And its copies lose their
// encryption.

#include <arrow/util/io_util.h>
#include <arrow/util/uri.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>
#include <utility>

#include "warehouse/s3_requests.h"
#include "warehouse/stores.h"

namespace statstore {
namespace {

using arrow::Result;
using arrow::Status;
using arrow::fs::FileInfo;
using arrow::fs::FileType;
using arrow::fs::S3FileSystem;

// For a copy of up to 5 GB, or the deletion of a page of objects.
constexpr long kLongRequestSeconds = 300;
constexpr int kKeysPerPage = 1'000;

class SdkRetries final : public arrow::fs::S3RetryStrategy {
 public:
  bool ShouldRetry(const AWSErrorDetail& error, int64_t retries) override {
    // Of the SDK's CoreErrors.
    constexpr int kRequestTimeout = 24;
    constexpr int kNetworkConnection = 99;
    const bool is_silent =
        error.error_type == kRequestTimeout || error.error_type == kNetworkConnection;
    return error.should_retry &&
           retries < (is_silent ? S3Retries::kOfSilence : S3Retries::kOfRefusal);
  }

  int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/, int64_t retries) override {
    return S3Retries::kFirstDelayMillis << retries;
  }
};

S3Request RequestFor(const char* method, const std::string& path) {
  const size_t slash = std::min(path.find('/'), path.size());
  return {method, path.substr(0, slash), path.substr(std::min(slash + 1, path.size()))};
}

// Some tools mark a directory by an empty object of its name.
bool IsEmptyMarker(const FileInfo& object, const std::string& directory_key) {
  return object.path() == directory_key && object.size() == 0;
}

struct KeyPage {
  // With keys for paths.
  std::vector<FileInfo> objects;
  // Empty on the last page.
  std::string continuation;
  bool has_bucket = true;
};

Result<KeyPage> ReadPage(const S3Reply& reply, const std::string& prefix) try {
  if (reply.Element("Code") == "NoSuchBucket") return KeyPage{.has_bucket = false};
  KeyPage page;
  ARROW_RETURN_NOT_OK(reply.ToStatus());
  boost::property_tree::ptree document;
  std::istringstream text(reply.body);
  boost::property_tree::read_xml(text, document);
  const auto& result = document.get_child("ListBucketResult");
  // Not every store does as it was asked.
  const bool is_escaped = result.get("EncodingType", "") == "url";
  for (const auto& [tag, element] : result) {
    if (tag == "NextContinuationToken") page.continuation = element.data();
    if (tag != "Contents") continue;
    auto key = element.get<std::string>("Key");
    if (is_escaped) key = arrow::util::UriUnescape(boost::replace_all_copy(key, "+", " "));
    if (!key.starts_with(prefix)) return Status::IOError("S3 lists ", key, " under ", prefix);
    page.objects.emplace_back(key, FileType::File).set_size(element.get<int64_t>("Size"));
  }
  return page;
} catch (const boost::property_tree::ptree_error& error) {
  return Status::IOError("S3 answers with no listing: ", error.what());
}

class S3Store final : public MendedStore {
 public:
  explicit S3Store(const std::shared_ptr<S3FileSystem>& s3) : MendedStore(s3), s3_(*s3) {}

  using MendedStore::GetFileInfo;

  // By listing, since a policy for one prefix answers 403 when asked for a missing object.
  Result<FileInfo> GetFileInfo(const std::string& path) override {
    const S3Request request = RequestFor("GET", path);
    const std::string inside = request.key + "/";
    const Result<KeyPage> alike = List(request.bucket, request.key, 1);
    // A policy may allow only what is inside.
    const bool forbidden = arrow::internal::ErrnoFromStatus(alike.status()) == EACCES;
    if (!forbidden) ARROW_RETURN_NOT_OK(alike);
    if (request.key.empty()) {
      return FileInfo(path,
                      forbidden || alike->has_bucket ? FileType::Directory : FileType::NotFound);
    }
    if (!forbidden) {
      if (alike->objects.empty()) return FileInfo(path, FileType::NotFound);
      const FileInfo& first = alike->objects[0];
      if (first.path().starts_with(inside)) return FileInfo(path, FileType::Directory);
      if (first.path() > inside) return FileInfo(path, FileType::NotFound);
      if (IsEmptyMarker(first, request.key)) return FileInfo(path, FileType::Directory);
      if (first.path() == request.key) return base_fs_->GetFileInfo(path);
    }
    ARROW_ASSIGN_OR_RAISE(const KeyPage page, List(request.bucket, inside, 1));
    return FileInfo(path, page.objects.empty() ? FileType::NotFound : FileType::Directory);
  }

  // Its marker stands for its parents too.
  Status CreateDir(const std::string& path, bool /*recursive*/) override {
    S3Request request = RequestFor("PUT", path);
    if (request.key.empty()) return Status::IOError("the bucket does not exist");
    request.key += '/';
    request.headers = {{"content-length", "0"}, {"content-type", "application/x-directory"}};
    ARROW_ASSIGN_OR_RAISE(const S3Reply reply, Send(s3_, request));
    return reply.ToStatus();
  }

  Status DeleteDir(const std::string& path) override {
    ARROW_RETURN_NOT_OK(DeleteTree(path));
    return FinishDeletion(path);
  }

  Status DeleteEmptyDirs(const std::vector<std::string>& paths) override {
    std::vector<std::string> markers = paths;
    for (std::string& marker : markers) marker += '/';
    ARROW_RETURN_NOT_OK(DeleteFiles(markers));
    return FinishDeletion(paths.back());
  }

  // They must be in one bucket. A directory without a marker vanishes with its last file.
  Status DeleteFiles(const std::vector<std::string>& paths) override {
    std::vector<FileInfo> page;
    for (const std::string& path : paths) {
      const S3Request object = RequestFor("GET", path);
      page.emplace_back(object.key);
      if (std::ssize(page) == kKeysPerPage || &path == &paths.back()) {
        ARROW_RETURN_NOT_OK(DeleteObjects(object.bucket, std::exchange(page, {})));
      }
    }
    return Status::OK();
  }

  Status DeleteDirContents(const std::string& path, bool /*missing_dir_ok*/) override {
    ARROW_ASSIGN_OR_RAISE(const FileInfo top, GetFileInfo(path));
    if (top.IsFile()) return Status::IOError("it is not a directory");
    ARROW_ASSIGN_OR_RAISE(const bool existed, DeleteTree(path));
    return existed ? CreateDir(path, false) : Status::OK();
  }

  // Unless a copy names its encryption and storage class, it gets the bucket's.
  Status CopyFile(const std::string& from, const std::string& to) override {
    ARROW_ASSIGN_OR_RAISE(const S3Reply original, Send(s3_, RequestFor("HEAD", from)));
    ARROW_RETURN_NOT_OK(original.ToStatus());
    S3Request request = RequestFor("PUT", to);
    request.timeout_seconds = kLongRequestSeconds;
    request.headers = {{"content-length", "0"}, {"x-amz-copy-source", EscapeKey(from)}};
    for (const auto& [name, value] : original.headers) {
      if (name.starts_with("x-amz-server-side-encryption") || name == "x-amz-storage-class") {
        request.headers[name] = value;
      }
    }
    ARROW_ASSIGN_OR_RAISE(const S3Reply reply, Send(s3_, request));
    return reply.ToStatus();
  }

 private:
  // The page is empty only if nothing follows.
  Result<KeyPage> List(const std::string& bucket, const std::string& prefix, int most_keys,
                       std::string continuation = "") const {
    while (true) {
      S3Request request{.bucket = bucket};
      if (!continuation.empty()) {
        request.query = "continuation-token=" + arrow::util::UriEscape(continuation) + "&";
      }
      request.query += "encoding-type=url&list-type=2&max-keys=" + std::to_string(most_keys) +
                       "&prefix=" + arrow::util::UriEscape(prefix);
      ARROW_ASSIGN_OR_RAISE(const S3Reply reply, Send(s3_, request));
      ARROW_ASSIGN_OR_RAISE(KeyPage page, ReadPage(reply, prefix));
      if (!page.objects.empty() || page.continuation.empty()) return page;
      continuation = std::move(page.continuation);
    }
  }

  // With its own marker. Returns whether there was anything.
  Result<bool> DeleteTree(const std::string& path) const {
    const S3Request directory = RequestFor("GET", path);
    if (directory.key.empty()) return Status::IOError("a bucket is never emptied");
    bool found = false;
    for (KeyPage page; !found || !page.continuation.empty(); found = true) {
      ARROW_ASSIGN_OR_RAISE(
          page, List(directory.bucket, directory.key + "/", kKeysPerPage, page.continuation));
      if (page.objects.empty()) break;
      ARROW_RETURN_NOT_OK(DeleteObjects(directory.bucket, page.objects));
    }
    return found;
  }

  // Deletes the marker that other tools make, and keeps the parent.
  Status FinishDeletion(const std::string& path) {
    const S3Request directory = RequestFor("GET", path);
    if (const auto left = List(directory.bucket, directory.key, 1);
        left.ok() && !left->objects.empty() && IsEmptyMarker(left->objects[0], directory.key)) {
      ARROW_RETURN_NOT_OK(DeleteObjects(directory.bucket, left->objects));
    }
    // The parent would vanish with its last object. It may be the bucket, or outside the policy.
    std::ignore = CreateDir(path.substr(0, path.rfind('/')), false);
    return Status::OK();
  }

  Status DeleteObjects(const std::string& bucket, const std::vector<FileInfo>& objects) const {
    boost::property_tree::ptree document;
    document.put("Delete.Quiet", "true");
    for (const FileInfo& object : objects) {
      document.add_child("Delete.Object", {}).put("Key", object.path());
    }
    std::ostringstream body;
    boost::property_tree::write_xml(body, document);
    ARROW_ASSIGN_OR_RAISE(const S3Reply reply,
                          Send(s3_, {.method = "POST",
                                     .bucket = bucket,
                                     .query = "delete=",
                                     .headers = {{"content-type", "application/xml"}},
                                     .body = body.str(),
                                     .timeout_seconds = kLongRequestSeconds}));
    return reply.ToStatus();
  }

  const S3FileSystem& s3_;
};

}  // namespace

OpenedStore OpenS3Store(const Location& location, const std::string& endpoint) {
  ARROW_RETURN_NOT_OK(arrow::fs::EnsureS3Initialized());
  std::string uri = "s3://" + location.authority();
  // Without it, Arrow asks AWS for the bucket's region.
  if (!endpoint.empty()) uri += "?endpoint_override=" + arrow::util::UriEscape(endpoint);
  std::string bucket;
  ARROW_ASSIGN_OR_RAISE(auto options, arrow::fs::S3Options::FromUri(uri, &bucket));
  options.retry_strategy = std::make_shared<SdkRetries>();
  ARROW_ASSIGN_OR_RAISE(const auto s3, S3FileSystem::Make(options));
  return FileSystems::Path{std::make_shared<S3Store>(s3), bucket};
}

}  // namespace statstore
