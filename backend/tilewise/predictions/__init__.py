"""What a model finds in whole scenes, corrected by what analysts have said. Runs no network itself."""
