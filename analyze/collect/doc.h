// Turns batches of values into column statistics and a synopsis, as a Recipe asks.
//
// Uses: analyze/readers.
