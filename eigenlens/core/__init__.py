"""The few types that every other folder shares."""
