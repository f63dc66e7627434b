"""`tilewise simulate`: the service's loop, replayed against known answers."""
