// Package memofile forwards to the public package of that name until its callers have moved.
package memofile

import "github.com/planselect/planselect/memofile"

// Read and Write are [memofile.Parse] and [memofile.Write].
var Read, Write = memofile.Parse, memofile.Write
