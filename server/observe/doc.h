// The audit log, the metrics and the admin port.
//
// Uses: server/transport, storage.
