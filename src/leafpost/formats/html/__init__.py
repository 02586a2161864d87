"""Article bodies. Nothing is imported here, so that `stored` loads without the sanitiser."""
