// Bytes and logins: connections, the framing of messages, and their limits. It knows no method.
//
// Uses: security.
