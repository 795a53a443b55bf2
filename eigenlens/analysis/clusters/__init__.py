"""Finding clusters in the data, judging them and naming them."""
