#include "warehouse/location.h"

#include <algorithm>
#include <filesystem>

#include "common/error.h"
#include "common/text.h"

namespace statstore {

Location Location::Parse(std::string_view text) {
  if (text.size() > kMaxLength) {
    throw Error(ErrorCode::kInvalidObject, "a location may have at most {} bytes, not {}",
                kMaxLength, text.size());
  }
  Location location;
  location.scheme_ = "file";
  std::string_view rest = text;
  if (const size_t colon = rest.find(':'); colon > 0 && colon < rest.find('/')) {
    location.scheme_ = Lower(rest.substr(0, colon));
    rest.remove_prefix(colon + 1);
    if (rest.starts_with("//")) {
      const size_t end = std::min(rest.find('/', 2), rest.size());
      location.authority_ = rest.substr(2, end - 2);
      rest = end == rest.size() ? "/" : rest.substr(end);
    }
  }
  if (!rest.starts_with('/') || text.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidObject,
                "the location '{}' is neither an absolute path nor a URI such as s3a://bucket/path",
                text);
  }
  for (const std::string_view segment : Split(rest, '/')) {
    if (segment == "..") {
      location = location.Parent();
    } else if (!segment.empty() && segment != ".") {
      location.path_.append("/").append(segment);
    }
  }
  return location;
}

Location Location::Child(std::string_view relative) const {
  return Parse(fmt::format("{}://{}{}/{}", scheme_, authority_, path_, relative));
}

Location Location::Entry(std::string_view name) const {
  Location entry = *this;
  entry.path_.append("/").append(name);
  return entry;
}

Location Location::Parent() const {
  Location parent = *this;
  if (!is_root()) parent.path_.resize(path_.rfind('/'));
  return parent;
}

std::string Location::ToString() const {
  return fmt::format("{}:{}{}{}", scheme_, authority_.empty() ? "" : "//", authority_,
                     is_root() ? "/" : path_);
}

std::string Location::UnresolvedKey() const {
  return fmt::format("{}://{}{}/", is_s3() ? "s3" : scheme_, is_local() ? "" : Lower(authority_),
                     path_);
}

std::string Location::Key() const {
  if (!is_local()) return UnresolvedKey();
  std::error_code unreadable;
  const std::string resolved = std::filesystem::weakly_canonical(path_, unreadable);
  if (unreadable) return UnresolvedKey();
  return fmt::format("file://{}/", resolved == "/" ? "" : resolved);
}

std::vector<std::string> Location::KeysOfLinksInside() const {
  namespace fs = std::filesystem;
  std::vector<std::string> keys;
  if (!is_local()) return keys;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(path_, fs::directory_options::skip_permission_denied,
                                              unreadable);
       entry != fs::end(entry); entry.increment(unreadable)) {
    if (!entry->is_symlink(unreadable)) continue;
    keys.push_back(Entry(entry->path().lexically_relative(path_).string()).Key());
  }
  return keys;
}

}  // namespace statstore
