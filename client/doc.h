// The C++ client. python/ has the Python package.
//
// Uses: security.
