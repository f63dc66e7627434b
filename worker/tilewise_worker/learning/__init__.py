"""Arrays in, arrays out. Imports no database, Celery, rasterio or tilewise, so it runs on a bare GPU host."""
