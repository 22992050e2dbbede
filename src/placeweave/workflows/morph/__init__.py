"""The morphology stage: from a user's files to latents, a study in the graph, and predictions."""
