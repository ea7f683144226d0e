"""Read users' files into tables: curricula, questions, papers, predictions and ratings."""
