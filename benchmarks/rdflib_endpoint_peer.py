"""rdflib-endpoint over an Oxigraph store, run in the peer's environment: STORE_FOLDER PORT."""

import sys

import pyoxigraph
import uvicorn
from oxrdflib import OxigraphStore
from rdflib import Dataset
from rdflib_endpoint import SparqlEndpoint

if __name__ == "__main__":
    # No union of graphs, so that both servers do the same work.
    graph = Dataset(OxigraphStore(store=pyoxigraph.Store.read_only(sys.argv[1])))
    uvicorn.run(SparqlEndpoint(graph=graph), port=int(sys.argv[2]))
