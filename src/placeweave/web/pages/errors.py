"""Errors as pages for browsers, and as plain text for any other client."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from placeweave.errors import InputError
from placeweave.web.negotiation import negotiate
from placeweave.web.pages.catalogue import Catalogue
from placeweave.web.site import site_of


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, InputError):
        app.add_exception_handler(kind, _explain)


def _explain(request: Request, error: Exception) -> Response:
    status, reason, headers = HTTPStatus.BAD_REQUEST, str(error), {}
    if isinstance(error, HTTPException):
        status, reason = HTTPStatus(error.status_code), error.detail
        headers = dict(error.headers or {})
    elif isinstance(error, RequestValidationError):
        reason = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    if negotiate(request.headers.get("accept"), ["text/plain", "text/html"]) != "text/html":
        return PlainTextResponse(f"{reason}\n", status, headers)
    page = Catalogue(site_of(request)).page("error.html", status=status, code=status, reason=reason)
    page.headers.update(headers)
    return page
