// TLS 1.2 and 1.3 over bytes that the caller moves. Failures throw kAccessDenied.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace statstore::security {

// Paths of PEM files. Each may be empty.
struct TlsFiles {
  // With any intermediate certificates after it.
  std::string certificate;
  // Not encrypted. By default it is in the certificate's file.
  std::string key;
  // What the other side's certificate must be signed by. For a client the default is the system's
  // authorities; a server without it asks for no certificate.
  std::string authorities;
};

// Thread-safe. The factories throw kInvalidInput, naming the file.
class TlsContext {
 public:
  static TlsContext ForServer(const TlsFiles& files, bool require_certificate);
  static TlsContext ForClient(const TlsFiles& files);

 private:
  friend class TlsSession;
  explicit TlsContext(const TlsFiles& files);

  std::shared_ptr<ssl_ctx_st> context_;
};

// For one thread at a time.
class TlsSession {
 public:
  // A client gives the name or address that the server's certificate must have.
  explicit TlsSession(const TlsContext& context, const std::optional<std::string>& host = {});

  // Takes bytes from the other side, and appends what they say to `plain`. A client starts the
  // handshake with none.
  void Receive(std::string_view bytes, std::string& plain);
  void Send(std::string_view plain);
  // What must go to the other side, also after a failure.
  std::string TakeOutput();

  bool established() const;
  // Whether the other side has proved that it holds a trusted certificate.
  bool has_peer() const;
  // The common name in the other side's certificate, if it has shown one.
  std::optional<std::string> PeerName() const;

 private:
  [[noreturn]] void Fail() const;

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
};

}  // namespace statstore::security
