"""An outline from one click or box."""
