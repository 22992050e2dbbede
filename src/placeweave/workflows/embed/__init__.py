"""Training the three models on a release, writing their results back, and asking them questions.

`training.train` needs the embed extra. `embeddings.Embeddings` needs only NumPy.
"""
