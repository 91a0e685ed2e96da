#include "common/small_file.h"

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>
#include <fstream>

#include "common/error.h"

namespace statstore {

std::string ReadSmallFile(const std::string& path, size_t most_mebibytes) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), file.gcount());
    if (bytes.size() > most_mebibytes << 20) {
      throw Error(ErrorCode::kInvalidInput, "{} is larger than {} MiB", path, most_mebibytes);
    }
  }
  if (!file.eof()) {
    throw Error(ErrorCode::kInvalidInput, "cannot read {}: {}", path, std::strerror(errno));
  }
  return bytes;
}

std::string ReadTextFile(const std::string& path, size_t most_mebibytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  try {
    const std::string text = boost::locale::conv::utf_to_utf<char>(
        ReadSmallFile(path, most_mebibytes), boost::locale::conv::stop);
    return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
  } catch (const boost::locale::conv::conversion_error&) {
    throw Error(ErrorCode::kInvalidInput, "{} is not UTF-8 text; save it as UTF-8", path);
  }
}

std::string ReadSecret(const std::string& path) {
  std::string text = ReadTextFile(path, 1);
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (text.empty() || text.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
    throw Error(ErrorCode::kInvalidInput, "{} must hold one line of text", path);
  }
  return text;
}

}  // namespace statstore
