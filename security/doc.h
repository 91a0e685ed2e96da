// TLS, SASL, passwords and Kerberos, over bytes that the caller moves.
//
// Uses: common.
