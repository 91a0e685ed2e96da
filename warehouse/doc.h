// Locations, file systems, and the directory operations that the catalog needs, with the guards
// around them. The files named *_store mend what Arrow's file systems do wrong for a warehouse.
//
// Uses: common.
