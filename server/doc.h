// statstored: its flags, the dispatcher that joins the transport to the handlers, who may call
// what, and the janitor.
//
// Uses: server/handlers, server/observe.
