"""What can be judged only once every file of a spec has been parsed."""
