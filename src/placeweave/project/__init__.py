"""The project folder and its file, `placeweave.toml`."""
