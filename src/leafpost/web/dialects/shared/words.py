"""What a shared page says, in each language."""

import re

from msgspec import Struct

from leafpost.domain.clock import moment


class Words(Struct, frozen=True):
    language: str
    kind: str
    follow: str
    empty: str
    pages: str
    older: str
    newest: str
    credit: str
    gone: str
    gone_text: str
    failed: str
    failed_text: str
    months: str

    def date(self, seconds: int) -> str:
        day = moment(seconds)
        return f"{day.day} {self.months.split()[day.month - 1]} {day.year}"


_LANGUAGES = {
    "en": Words(
        language="en",
        kind="Reading list",
        follow="Follow in a feed reader",
        empty="Nothing here yet.",
        pages="Pages",
        older="Older",
        newest="Newest",
        credit="Shared with Leafpost",
        gone="Nothing is shared here",
        gone_text="The address is incomplete, or its owner has withdrawn it.",
        failed="This page is unavailable for now",
        failed_text="Try again in a moment.",
        months="January February March April May June July August September October November December",
    ),
    "fr": Words(
        language="fr",
        kind="Liste de lecture",
        follow="Suivre dans un lecteur de flux",
        empty="Rien pour le moment.",
        pages="Pages",
        older="Plus anciens",
        newest="Les plus récents",
        credit="Partagé avec Leafpost",
        gone="Rien n’est partagé ici",
        gone_text="L’adresse est incomplète, ou son propriétaire l’a retirée.",
        failed="Cette page est indisponible pour le moment",
        failed_text="Réessayez dans un instant.",
        months="janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    ),
}


def words_for(chosen: str, accept_language: str) -> Words:
    """The owner's choice. Without one, the first language that we have in the visitor's list."""
    asked = re.findall(r"(?:^|,) ?([a-z]+)", accept_language.lower())
    return next(_LANGUAGES[tag] for tag in (chosen, *asked, "en") if tag in _LANGUAGES)
