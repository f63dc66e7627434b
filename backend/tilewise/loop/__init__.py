"""What moves a project from round to round."""
