"""The local page on which a person decides links. The public site has none of these routes."""

import secrets
import webbrowser
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property
from getpass import getuser
from pathlib import Path
from threading import Lock, Thread
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import FastAPI, Form, Query, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from pydantic import BaseModel
from starlette.middleware.trustedhost import TrustedHostMiddleware

from placeweave.authority import decisions
from placeweave.authority.links import Link
from placeweave.authority.results import Candidate
from placeweave.errors import PlaceweaveError
from placeweave.progress import log
from placeweave.project.serving import ServeSettings
from placeweave.text import fold
from placeweave.web.pages.rendering import mount_static, render
from placeweave.web.server import run
from placeweave.workflows.link.project import reviewing_project
from placeweave.workflows.link.sheet import reviewing_sheet
from placeweave.workflows.link.worklist import Subject, Worklist

PILES = {
    "review": "To review",
    "unsure": "Unsure",
    "accepted": "Accepted by the matcher",
    "absent": "No match found",
    "error": "Errors",
    "decided": "Decided",
    "all": "All",
}
_POLICY = "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
_NEIGHBOURS = 12


class View(BaseModel):
    """What the page shows. Every link and form carries it on."""

    pile: str = "review"
    name: str = ""
    row: int = 0
    search: str = ""
    alike: bool = False
    """Whether a decision also goes to the undecided rows that say the same."""

    def url(self, **changes: object) -> str:
        return "/?" + urlencode(self.model_dump(include={"pile", "name", "alike"}) | changes)


class Action(View):
    token: str
    action: Literal["accept", "reject", "unsure", "none", "split", "withdraw", "bulk", "undo"]
    record: str = ""
    least: float = 80
    """For `bulk`: the lowest probability to accept, in per cent."""


def review(
    sheet: str | Path | None = None,
    *,
    folder: str | Path = ".",
    authority: str | None = None,
    reviewer: str | None = None,
    port: int = 0,
    browser: bool = True,
) -> None:
    """Review the links of a sheet, or else of the project in `folder`. Returns after Ctrl-C."""

    def announce(address: str) -> None:
        log.info("Review at %s/. Ctrl-C stops it.", address)
        if browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    opened = (
        reviewing_sheet(Path(sheet), authority)
        if sheet
        else reviewing_project(Path(folder), authority)
    )
    with opened as worklist:
        app = create_app(worklist, reviewer or getuser())
        run(lambda: app, ServeSettings(port=port), announce)


def create_app(worklist: Worklist, reviewer: str) -> FastAPI:
    desk = _Desk(worklist, reviewer)
    token, lock = secrets.token_urlsafe(), Lock()
    app = FastAPI(openapi_url=None)
    mount_static(app)
    # Another site that points its own name at this machine still sends that name.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await answer(request)
        response.headers.update({"content-security-policy": _POLICY, "cache-control": "no-store"})
        return response

    @app.get("/")
    def page(view: Annotated[View, Query()]) -> Response:
        with lock:
            return desk.page(view, token)

    @app.post("/")
    def act(action: Annotated[Action, Form()]) -> Response:
        # Only this page can know the token, so no other site can post a decision.
        if not secrets.compare_digest(action.token.encode(), token.encode()):
            return PlainTextResponse("This form is not from the running review. Reload it.", 403)
        with lock:
            try:
                return RedirectResponse(action.url(row=desk.act(action)), 303)
            except (PlaceweaveError, OSError) as error:
                return desk.page(action, token, problem=f"Nothing was saved. {error}")

    return app


@dataclass(frozen=True)
class _Desk:
    worklist: Worklist
    reviewer: str

    @cached_property
    def subjects(self) -> list[Subject]:
        """The likeliest matches first, in an order that decisions do not change."""

        def best(subject: Subject) -> float:
            candidates = self.worklist.suggested[subject.iri].candidates
            return candidates[0].probability if candidates else 0

        return sorted(self.worklist.subjects, key=best, reverse=True)

    def page(self, view: View, token: str, problem: str = "") -> Response:
        worklist = self.worklist
        piles = [self._pile(subject) for subject in self.subjects]
        rows = self._rows(view, piles)
        row = next((row for row in rows if row >= view.row), rows[0] if rows else None)
        values: dict[str, Any] = {}
        if row is not None:
            subject, at = self.subjects[row], rows.index(row)
            match = worklist.match(subject)
            try:
                candidates = self._found(subject, view.search) if view.search else match.candidates
            except PlaceweaveError as error:
                candidates, problem = (), str(error)
            nearby = rows[max(at - _NEIGHBOURS // 3, 0) :][:_NEIGHBOURS]
            values = {
                "subject": subject,
                "match": match,
                "alike": len(self._alike(subject)),
                "candidates": candidates,
                "decisions": worklist.decided.get(subject.iri, []),
                "position": at + 1,
                "previous": rows[at - 1],
                "following": rows[(at + 1) % len(rows)],
                "nearby": [(n, worklist.match(self.subjects[n])) for n in nearby],
            }
        return render(
            "review.html",
            worklist=worklist,
            reviewer=self.reviewer,
            view=view,
            token=token,
            problem=problem,
            piles=PILES,
            counts=Counter(piles) + Counter(all=len(piles)),
            total=len(rows),
            row=row,
            **values,
        )

    def act(self, action: Action) -> int:
        """Carry the action out, and give the row to show next."""
        worklist = self.worklist
        if action.action == "undo":
            iri = worklist.undo()
            return next((n for n, s in enumerate(self.subjects) if s.iri == iri), action.row)
        if action.action == "bulk":
            worklist.decide(self._likely(action))
            return 0

        subject = self.subjects[action.row % len(self.subjects)]
        if action.action == "withdraw":
            worklist.withdraw(subject)
        elif action.action == "split":
            work = dict(subject.works).get(action.record, "")
            link = worklist.link(subject, "split")
            self._decide(replace(link, target=action.record, target_label=work, authority=""))
        else:
            candidate = (
                worklist.candidate(subject, action.record)
                if action.action in ("accept", "reject")
                else None
            )
            rows = [subject, *(self._alike(subject) if action.alike else ())]
            self._decide(*(worklist.link(row, action.action, candidate) for row in rows))
        return action.row + (action.action in ("accept", "none", "unsure"))

    def _decide(self, *links: Link) -> None:
        self.worklist.decide(replace(link, reviewer=self.reviewer) for link in links)

    def _alike(self, subject: Subject) -> list[Subject]:
        """The other open rows in which the matcher saw just what it saw in this one."""
        others = {
            other.iri: other
            for other in self.subjects
            if other.query == subject.query and self._pile(other) != "decided"
        }
        return [other for iri, other in others.items() if iri != subject.iri]

    def _likely(self, action: Action) -> list[Link]:
        """The best candidate of each listed row that no one has decided, if probable enough."""
        worklist = self.worklist
        piles = [self._pile(subject) for subject in self.subjects]
        rows = (row for row in self._rows(action, piles) if piles[row] in ("review", "accepted"))
        return [
            replace(worklist.link(subject, "accept", best), reviewer=self.reviewer)
            for subject in (self.subjects[row] for row in rows)
            if not decisions.dispute(worklist.decided.get(subject.iri, ()))
            and (best := worklist.match(subject).best)
            and best.probability >= action.least / 100
        ]

    def _pile(self, subject: Subject) -> str:
        if decisions.dispute(decided := self.worklist.decided.get(subject.iri, ())):
            return "review"
        verdicts = {link.verdict for link in decisions.current(decided)}
        status = self.worklist.match(subject).status
        if verdicts & {"accept", "none"} or ("reject" in verdicts and status == "absent"):
            return "decided"
        return "unsure" if "unsure" in verdicts else status

    def _rows(self, view: View, piles: list[str]) -> list[int]:
        wanted = fold(view.name)
        return [
            row
            for row, (subject, pile) in enumerate(zip(self.subjects, piles, strict=True))
            if view.pile in (pile, "all") and (not wanted or wanted in fold(subject.query.name))
        ]

    def _found(self, subject: Subject, text: str) -> list[Candidate]:
        """The record whose id was pasted, or else those that a search finds."""
        authority = self.worklist.authority
        record = authority.get(text.strip())
        return list(self.worklist.weighed(subject, [record] if record else authority.search(text)))
