"""The pages of a published release."""
