"""A synthetic authority, and decisions taken on it."""

from dataclasses import replace

AUTHORITY = """id,name,variants,birth,death
https://example.org/a/1,"Quillfeather, Zebulon",Zebulon Marchbanks,1850,1910
https://example.org/a/2,"Oakhollow, Perpetua",,1801,1870
https://example.org/a/3,"Oakhollow, Perpetua",,1901,1970
x:4,"Thistlewick, Barnaby",,1700,1760
"""
ZEBULON, ELDER, YOUNGER = (f"https://example.org/a/{number}" for number in (1, 2, 3))


def decide(worklist, name, verdict, record=None, by="Tester"):
    subject = next(subject for subject in worklist.subjects if subject.query.name == name)
    candidate = worklist.candidate(subject, record) if record else None
    worklist.decide([replace(worklist.link(subject, verdict, candidate), reviewer=by)])
