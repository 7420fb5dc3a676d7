"""Edit histories, by language. They and their answers are model-written."""
