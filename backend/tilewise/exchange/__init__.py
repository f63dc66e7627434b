"""Reading labels and areas from other tools' files. `exports` writes them."""
