"""Knowledge graph embedding, on arrays: splits, training, ranking and similarity.

Only training and the bridge to PyKEEN import PyTorch. A trained model answers with NumPy alone.
"""
