#include "common/base64.h"

#include <boost/beast/core/detail/base64.hpp>

#include <algorithm>

namespace statstore {

namespace base64 = boost::beast::detail::base64;

std::string EncodeBase64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

bool DecodeBase64(std::string_view text, std::string& bytes) {
  std::string digits(text.substr(0, text.find_last_not_of('=') + 1));
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  bytes.resize(digits.size());
  const auto [written, read] = base64::decode(bytes.data(), digits.c_str(), digits.size());
  bytes.resize(written);
  return read == digits.size() && read % 4 != 1;
}

}  // namespace statstore
