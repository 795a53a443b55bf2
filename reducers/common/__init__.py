"""What several methods share. Each module is imported only by the code that runs it."""
