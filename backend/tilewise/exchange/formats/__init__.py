"""Each format of label file, as entries: what it says of each image."""
