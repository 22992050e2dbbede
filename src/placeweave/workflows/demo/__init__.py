"""The sample project: Guangzhou's old city, with a synthetic contemporary layer."""

from placeweave.workflows.demo.writing import write_project

__all__ = ["write_project"]
