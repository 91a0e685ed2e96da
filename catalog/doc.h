// The metastore's rules, as functions over a Metastore. Start at core/metastore.h. All of it lives
// in the folders below.
//
// Uses: nothing.
