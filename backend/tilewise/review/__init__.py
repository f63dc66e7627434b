"""The quality of labels: reviews, second opinions, agreement and throughput."""
