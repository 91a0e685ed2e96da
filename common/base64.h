#pragma once

#include <string>
#include <string_view>

namespace statstore {

std::string EncodeBase64(std::string_view bytes);

// Takes the standard and the URL-safe alphabet, with or without padding. Returns false for other
// text; `bytes` then holds what came before the fault.
bool DecodeBase64(std::string_view text, std::string& bytes);

}  // namespace statstore
