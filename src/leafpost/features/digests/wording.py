"""What the mail and its pages say, in each language."""

from datetime import date

from msgspec import Struct

from leafpost.features.modules.configs import Language
from leafpost.formats.resemblance.scoring import Reason


class Question(Struct):
    """The page behind a link, and the one behind its button."""

    title: str
    button: str
    done: str
    done_text: str


class Wording(Struct, kw_only=True):
    titles: dict[str, str]
    """By frequency, and for a sample."""
    subject: str
    weekdays: list[str]
    months: list[str]
    first_of_month: str
    suggested: str
    unread: str
    reasons: dict[str, str]
    untitled: str
    minutes: str
    nothing: str
    open_all: str
    why_you_get_it: str
    settings: str
    unsubscribe: str
    asking_subject: str
    asking: str
    asking_otherwise: str
    questions: dict[str, Question]
    failed: str
    bad_link: str

    def date(self, day: date) -> str:
        number = self.first_of_month if day.day == 1 else day.day
        return f"{self.weekdays[day.weekday()]} {number} {self.months[day.month - 1]} {day.year}"

    def reason(self, reason: Reason) -> str:
        title = reason.favorite.title or self.untitled
        return self.reasons[reason.kind].format(title=title, shared=", ".join(reason.shared))


_ENGLISH = Wording(
    titles={
        "daily": "Your daily digest",
        "weekly": "Your weekly digest",
        "monthly": "Your monthly digest",
        "sample": "A sample of your digest",
    },
    subject="{title}: {headline}",
    weekdays=["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    months=[
        "January",
        "February",
        "March",
        "April",
        "May",
        "June",
        "July",
        "August",
        "September",
        "October",
        "November",
        "December",
    ],
    first_of_month="1",
    suggested="For you",
    unread="The best of your unread",
    reasons={
        "words": "Like “{title}”: {shared}",
        "tags": "Tagged like “{title}”: {shared}",
        "category": "In the same folder as “{title}”",
    },
    untitled="Untitled",
    minutes="{} min",
    nothing="You have nothing unread. When that is so, no digest is sent.",
    open_all="Open all your unread",
    why_you_get_it="You get this because you turned on digests in Leafpost.",
    settings="Change the settings",
    unsubscribe="Unsubscribe",
    asking_subject="Confirm your address for Leafpost digests",
    asking="Someone asked Leafpost at {} to send digests of their reading to this address.",
    asking_otherwise="If that was not you, do nothing: no digest will be sent. The link works for a week.",
    questions={
        "confirm": Question(
            "Get digests at this address?",
            "Confirm my address",
            "Your address is confirmed",
            "Each digest has a link to unsubscribe.",
        ),
        "unsubscribe": Question(
            "Stop the digests?",
            "Unsubscribe",
            "You are unsubscribed",
            "No more digests will be sent. You can start them again in Leafpost’s settings.",
        ),
    },
    failed="That did not work",
    bad_link="This link is incomplete or too old, or the account now has another address.",
)

_FRENCH = Wording(
    titles={
        "daily": "Votre sélection du jour",
        "weekly": "Votre sélection de la semaine",
        "monthly": "Votre sélection du mois",
        "sample": "Un exemple de votre sélection",
    },
    subject="{title}\xa0: {headline}",
    weekdays=["Lundi", "Mardi", "Mercredi", "Jeudi", "Vendredi", "Samedi", "Dimanche"],
    months=[
        "janvier",
        "février",
        "mars",
        "avril",
        "mai",
        "juin",
        "juillet",
        "août",
        "septembre",
        "octobre",
        "novembre",
        "décembre",
    ],
    first_of_month="1er",
    suggested="Pour vous",
    unread="Le meilleur de vos non lus",
    reasons={
        "words": "Comme «\xa0{title}\xa0»\xa0: {shared}",
        "tags": "Mêmes mots-clés que «\xa0{title}\xa0»\xa0: {shared}",
        "category": "Dans le même dossier que «\xa0{title}\xa0»",
    },
    untitled="Sans titre",
    minutes="{}\xa0min",
    nothing="Vous avez tout lu. Dans ce cas, aucune sélection n’est envoyée.",
    open_all="Ouvrir tous vos non lus",
    why_you_get_it="Vous recevez ce message car vous avez activé la sélection par e-mail dans Leafpost.",
    settings="Modifier les réglages",
    unsubscribe="Se désabonner",
    asking_subject="Confirmez votre adresse pour les sélections de Leafpost",
    asking="Quelqu’un a demandé à Leafpost, sur {}, d’envoyer une sélection de ses lectures à cette adresse.",
    asking_otherwise=(
        "Si ce n’est pas vous, ne faites rien\xa0: aucune sélection ne sera envoyée. "
        "Le lien est valable une semaine."
    ),
    questions={
        "confirm": Question(
            "Recevoir les sélections à cette adresse\xa0?",
            "Confirmer mon adresse",
            "Votre adresse est confirmée",
            "Chaque sélection contient un lien de désabonnement.",
        ),
        "unsubscribe": Question(
            "Arrêter les sélections\xa0?",
            "Se désabonner",
            "Votre désabonnement est enregistré",
            "Plus aucune sélection ne sera envoyée. Vous pouvez les réactiver dans les réglages de Leafpost.",
        ),
    },
    failed="Cela n’a pas fonctionné",
    bad_link="Ce lien est incomplet ou trop ancien, ou le compte a changé d’adresse.",
)

WORDING: dict[Language, Wording] = {"en": _ENGLISH, "fr": _FRENCH}
