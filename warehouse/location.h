#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace statstore {

// A Hadoop-style location: scheme, optional authority, absolute path. It looks like a URI but is
// not one: the path is literal, so spaces and percent signs are never decoded.
class Location {
 public:
  static constexpr size_t kMaxLength = 2000;

  // A bare absolute path is a local file. As in Hadoop, repeated and final slashes, "." and ".."
  // are resolved by text alone. Throws kInvalidObject for a relative or overlong location.
  static Location Parse(std::string_view text);

  const std::string& scheme() const { return scheme_; }
  const std::string& authority() const { return authority_; }
  // Starts with a slash unless this is the root, for which it is empty.
  const std::string& path() const { return path_; }

  bool is_local() const { return scheme_ == "file"; }
  bool is_s3() const { return scheme_ == "s3" || scheme_ == "s3a" || scheme_ == "s3n"; }
  bool is_root() const { return path_.empty(); }

  // `relative` may have several segments.
  Location Child(std::string_view relative) const;
  // The same for a path that needs no resolving and is never stored, so that it may be of any
  // length.
  Location Entry(std::string_view name) const;
  Location Parent() const;

  // As Hadoop prints it: "file:/data/t", "s3a://bucket/t".
  std::string ToString() const;

  // Equal for all spellings of one directory, and a prefix of the keys of everything under it.
  // Follows local symbolic links, so it reads the file system.
  std::string Key() const;
  // The same without following links.
  std::string UnresolvedKey() const;
  // The keys of where the symbolic links at any depth in this local directory lead. Links are not
  // entered, and what cannot be read is passed over.
  std::vector<std::string> KeysOfLinksInside() const;

  bool operator==(const Location&) const = default;

 private:
  Location() = default;

  std::string scheme_;
  std::string authority_;
  std::string path_;
};

}  // namespace statstore
