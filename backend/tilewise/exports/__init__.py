"""Labels out, in the forms that GIS programs and training code read."""
