"""How much an article resembles some favourites."""
