"""The four scenarios of the urban knowledge model. Each result says why it is there.

>>> city = City.open(Path("my-city"))
>>> answer = similar_places(city, "Greenwich Village Historic District")
>>> save(Path("my-city"), answer)
"""

from placeweave.workflows.scenarios.answers import Answer, Entry, Section
from placeweave.workflows.scenarios.city import City
from placeweave.workflows.scenarios.destinations import recommend
from placeweave.workflows.scenarios.saving import save
from placeweave.workflows.scenarios.similar import similar_places
from placeweave.workflows.scenarios.sites import new_sites
from placeweave.workflows.scenarios.visitors import visitor_profile

__all__ = [
    "Answer",
    "City",
    "Entry",
    "Section",
    "new_sites",
    "recommend",
    "save",
    "similar_places",
    "visitor_profile",
]
