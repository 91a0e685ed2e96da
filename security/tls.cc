#include "security/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <cstring>

#include "common/error.h"

namespace statstore::security {
namespace {

std::string TakeOpenSslError() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::strerror(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "the other side ended the session";
}

void RequireLoaded(int result, std::string_view what, const std::string& path) {
  if (result == 1) return;
  throw Error(ErrorCode::kInvalidInput, "cannot use {} as {}: {}", path, what, TakeOpenSslError());
}

}  // namespace

TlsContext::TlsContext(const TlsFiles& files) : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A second handshake could change who the other side is.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  // OpenSSL would otherwise ask the terminal for a passphrase.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (!files.certificate.empty()) {
    RequireLoaded(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()),
                  "a PEM certificate", files.certificate);
    const std::string& key = files.key.empty() ? files.certificate : files.key;
    const std::string_view what = files.key.empty()
                                      ? "the certificate's key, for want of --tls_key or key="
                                      : "the certificate's unencrypted PEM key";
    RequireLoaded(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), what, key);
    RequireLoaded(SSL_CTX_check_private_key(context), what, key);
  }
  if (!files.authorities.empty()) {
    RequireLoaded(SSL_CTX_load_verify_file(context, files.authorities.c_str()),
                  "PEM certificates of authorities", files.authorities);
  }
}

TlsContext TlsContext::ForServer(const TlsFiles& files, bool require_certificate) {
  TlsContext made(files);
  if (files.authorities.empty()) return made;
  SSL_CTX_set_client_CA_list(made.context_.get(),
                             SSL_load_client_CA_file(files.authorities.c_str()));
  SSL_CTX_set_verify(made.context_.get(),
                     SSL_VERIFY_PEER | (require_certificate ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
                     nullptr);
  return made;
}

TlsContext TlsContext::ForClient(const TlsFiles& files) {
  TlsContext made(files);
  if (files.authorities.empty()) SSL_CTX_set_default_verify_paths(made.context_.get());
  SSL_CTX_set_verify(made.context_.get(), SSL_VERIFY_PEER, nullptr);
  return made;
}

TlsSession::TlsSession(const TlsContext& context, const std::optional<std::string>& host)
    : ssl_(SSL_new(context.context_.get()), SSL_free) {
  SSL* ssl = ssl_.get();
  SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (!host) {
    SSL_set_accept_state(ssl);
    return;
  }
  SSL_set_connect_state(ssl);
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host->c_str()) == 1) return;
  if (SSL_set1_host(ssl, host->c_str()) != 1) Fail();
  SSL_set_tlsext_host_name(ssl, host->c_str());
}

void TlsSession::Receive(std::string_view bytes, std::string& plain) {
  ERR_clear_error();
  size_t size = 0;
  BIO_write_ex(SSL_get_rbio(ssl_.get()), bytes.data(), bytes.size(), &size);
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  while (SSL_read_ex(ssl_.get(), record.data(), record.size(), &size) == 1) {
    plain.append(record.data(), size);
  }
  // A goodbye may follow the last message at once. The socket's end will tell.
  const int state = SSL_get_error(ssl_.get(), 0);
  if (state == SSL_ERROR_ZERO_RETURN) {
    BIO_reset(SSL_get_rbio(ssl_.get()));
  } else if (state != SSL_ERROR_WANT_READ) {
    Fail();
  }
}

void TlsSession::Send(std::string_view plain) {
  ERR_clear_error();
  size_t size = 0;
  if (!plain.empty() && SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &size) != 1) Fail();
}

std::string TlsSession::TakeOutput() {
  char* data = nullptr;
  const auto size = BIO_get_mem_data(SSL_get_wbio(ssl_.get()), &data);
  if (size <= 0) return {};
  std::string output(data, size);
  // Emptied, the old buffer would keep the size of the largest reply.
  SSL_set0_wbio(ssl_.get(), BIO_new(BIO_s_mem()));
  return output;
}

bool TlsSession::established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

bool TlsSession::has_peer() const {
  return established() && SSL_get0_peer_certificate(ssl_.get()) != nullptr;
}

std::optional<std::string> TlsSession::PeerName() const {
  if (!has_peer()) return std::nullopt;
  const X509* certificate = SSL_get0_peer_certificate(ssl_.get());
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int place = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  unsigned char* text = nullptr;
  const int size = place < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, place) >= 0
                       ? 0
                       : ASN1_STRING_to_UTF8(
                             &text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place)));
  std::string name = size > 0 ? std::string(reinterpret_cast<char*>(text), size) : "";
  OPENSSL_free(text);
  if (name.empty()) {
    throw Error(ErrorCode::kAccessDenied, "the certificate must have one common name");
  }
  return name;
}

void TlsSession::Fail() const {
  const auto verdict = SSL_get_verify_result(ssl_.get());
  throw Error(ErrorCode::kAccessDenied, "TLS failed: {}{}{}", TakeOpenSslError(),
              verdict == X509_V_OK ? "" : ": ",
              verdict == X509_V_OK ? "" : X509_verify_cert_error_string(verdict));
}

}  // namespace statstore::security
