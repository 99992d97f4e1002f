"""What a database's migrations take away. There is one module for each way of writing them."""
