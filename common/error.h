#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace statstore {

// Why a call failed. The server turns each code into the Thrift exception of the same meaning.
enum class ErrorCode {
  kNotFound,
  kAlreadyExists,
  kInvalidObject,     // The object in the request is malformed.
  kInvalidOperation,  // The request is well formed, but the catalog's state forbids it.
  kInvalidInput,      // An argument, such as a query or a filter, is malformed.
  kUnsupported,       // Well formed, but beyond what statstore does.
  kAccessDenied,
  kNoSuchLock,
  kNoSuchTransaction,
  kDeclined,     // The caller has its own fallback and should use it.
  kUnavailable,  // PostgreSQL, a file system or the server cannot be reached.
  kFailed,
};

// The one exception that ends a call. The message is for the user and names the cause.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace statstore
