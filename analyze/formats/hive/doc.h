// The format of tables that are plain directories: their listing, their options, and the schema
// that their files imply.
//
// Uses: analyze/formats.
