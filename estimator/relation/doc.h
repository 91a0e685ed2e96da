// What is known of an operator's rows and columns, and what is answered. The models and the
// guarantees both work on these types.
//
// Uses: estimator/plan.
