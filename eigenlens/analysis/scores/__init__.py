"""How faithful a picture is to the data, and whether its structure is real."""
