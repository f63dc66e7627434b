"""Reading, tiling, aligning and normalising imagery. Knows no database."""
