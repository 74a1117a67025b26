"""What the tests and their programs share. Nothing here imports a test."""
