// Reads the Kryo images of the few Java classes that make up Hive's simple predicates.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace statstore::catalog {

struct KryoObject {
  // The Java class's simple name. Boxed integers of every width are "Long".
  std::string type;
  std::string text;
  int64_t number = 0;
  // A list's elements or an object's fields, in the image's order. Null is a null pointer.
  std::vector<std::shared_ptr<const KryoObject>> parts;
  // Of the tree that this object stands for, with each reference to a shared object expanded.
  size_t height = 1;
  size_t expanded_bytes = 0;
};

// Reads an image by Kryo 3, 4 or 5. Nothing in an image says how long an object is, so any
// unknown class, like any damage or leftover byte, throws kDeclined. So does an image that
// stands for a tree too large or deep to walk.
std::shared_ptr<const KryoObject> ReadKryo(std::string_view image);

}  // namespace statstore::catalog
