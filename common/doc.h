// What any part may need: the error type, a call's context, the lock order, and helpers for text,
// dates and bytes.
//
// Uses: nothing.
