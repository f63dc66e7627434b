"""The `tilewise` commands, a module for each subject. Each imports what is slow to load only when it runs."""
