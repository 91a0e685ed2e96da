// Declarations that the CMake package has released and the estimator itself does not use. They are
// kept so that programs still build.
//
// Uses: estimator.
