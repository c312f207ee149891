"""Running the web server and the worker, and checking on them."""
