"""From a heap of files to scenes: which belong together, which pair up, and import folders."""
