#pragma once

#include <string>

namespace statstore {

// The whole of a file, or of standard input for "-". Throws kInvalidInput, naming the cause.
std::string ReadSmallFile(const std::string& path, size_t most_mebibytes);

// The same for UTF-8 text, less any byte order mark.
std::string ReadTextFile(const std::string& path, size_t most_mebibytes);

// A file's one line, without its line ending. Errors never repeat any of it.
std::string ReadSecret(const std::string& path);

}  // namespace statstore
