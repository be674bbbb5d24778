"""The Table editor tab."""
