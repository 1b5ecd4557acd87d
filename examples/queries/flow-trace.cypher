// Where the value of a variable or a parameter goes, hop by hop.
//
// Hop 1 is the origin, and the rest follow depth first, each with its `parent_hop`. A hop that can
// be reached in several ways is shown once, on a shortest one. A branch ends at a hop that is
// `indirect`, at a `depthCutoff` in place of a hop beyond `max_depth`, and at a `cycleCutoff` in place
// of one that leads back to a variable on the way there.
// param file -- The file that declares the variable.
// param line: int -- The line of its name.
// param col = 0 -- The column of its name; 0 for the first variable on the line.
// param max_depth = 8 -- How many hops a branch may take.
// param inter_function = false -- Whether to follow arguments into the functions that take them.
// param include_tests = true -- Whether to follow hops in tests.
// param path = '' -- Only hops in files whose path starts with this.
RETURN 1
