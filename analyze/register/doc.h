// Stores tables that were discovered from files, and writes the sample warehouse.
//
// Uses: analyze.
