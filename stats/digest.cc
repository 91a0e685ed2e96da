#include "stats/digest.h"

#include <xxhash.h>

#include "common/bytes.h"

namespace statstore {

std::string DigestOf(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  std::string digest;
  AppendBig(digest, hash.high64);
  AppendBig(digest, hash.low64);
  return digest;
}

}  // namespace statstore
