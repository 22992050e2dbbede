"""The Reconciliation API 0.2, by which OpenRefine uses the matcher."""

from placeweave.web.reconciliation.desk import Desk
from placeweave.web.reconciliation.routes import router

__all__ = ["Desk", "router"]
