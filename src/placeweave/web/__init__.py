"""The published site, which reads a finished release."""
