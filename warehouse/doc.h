// Locations, file systems, and the directory operations that the catalog needs, with the guards
// around them.
//
// Uses: common.
