"""Model runs: their folders, and their settings, scores and results as PROV-O and ML-Schema."""
