"""The waiver and baseline files under `.archproof/`, which teams review in git."""
