// Package text holds what every printer needs, those of the public packages too:
//
//	human     numbers, lists and users' text, worded for a person
//	tree      the branches of a tree printed as text
//	dag       the runs of a plan, and their picture as DOT or Mermaid
//	jsonout   the JSON writer of every command
//
// These packages may import memo and costs, and no other folder under internal.
package text
