"""What happens to every request and answer, whichever API it is for."""
