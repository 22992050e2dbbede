"""The floor under a build: Oxigraph's bare load and optimise. Arguments: the store, the file."""

import sys

from pyoxigraph import Store

if __name__ == "__main__":
    store = Store(sys.argv[1])
    store.bulk_load(path=sys.argv[2])
    store.optimize()
