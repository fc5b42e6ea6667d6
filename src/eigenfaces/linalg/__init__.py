"""Pure array functions: solvers, merging and nearest neighbours."""
