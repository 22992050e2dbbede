"""A client for the SPARQL 1.1 Graph Store HTTP Protocol."""

import httpx

from placeweave.store.messages import EndpointError
from placeweave.store.remote import excerpt

_TIMEOUT = httpx.Timeout(600, connect=20)


class GraphStore:
    def __init__(self, client: httpx.Client, url: str, login: tuple[str, str] | None) -> None:
        self._client, self._url, self._login = client, url, login

    def add(self, graph: str, ntriples: bytes) -> None:
        self._send("POST", graph, ntriples)

    def delete(self, graph: str) -> None:
        self._send("DELETE", graph)

    def _send(self, method: str, graph: str, body: bytes | None = None) -> None:
        try:
            response = self._client.request(
                method,
                httpx.URL(self._url).copy_add_param("graph", graph),
                content=body,
                # N-Triples is Turtle, and Turtle is the one format that every store must take.
                headers={"content-type": "text/turtle; charset=utf-8"} if body else None,
                timeout=_TIMEOUT,
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise EndpointError(f"{self._url} gave no answer: {error}") from None
        if response.status_code == 401 and self._login and self._client.auth is None:
            digest = response.headers.get("www-authenticate", "").lower().startswith("digest")
            self._client.auth = (httpx.DigestAuth if digest else httpx.BasicAuth)(*self._login)
            self._send(method, graph, body)
        elif response.status_code in (401, 403):
            raise EndpointError(
                f"{self._url} refused the login. Give --user, and set PLACEWEAVE_PASSWORD."
            )
        elif not (response.is_success or (method, response.status_code) == ("DELETE", 404)):
            raise EndpointError(
                f"{self._url} gave status {response.status_code} to {method} of {graph}. "
                + excerpt(response.text)
            )
