"""The words by which furniture is known: in class names, and in its own text. None names a site."""

import re


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE | re.IGNORECASE)


# Class names, as `names_of` spells them. These outweigh trafilatura's finding.
FURNITURE = _pattern(
    r"""\b(?: ads? | advert\w* | sponsor(?:ed)? | share | sharing | sharedaddy | related\w* | newsletter
    | promo | byline | bio | breadcrumbs? | comments? | subscribe | subscription | signup | recirc\w*
    | pagination | nocontent | noprint | print\ none | editsection | dateline | timestamp | paywall
    | login | cta )\b"""
)
# These count only where it found nothing.
LIKELY_FURNITURE = _pattern(
    r"""\b(?: social\w* | share\w+ | sidebar | widget | author\w* | avatar | tags | meta | footer | nav\w*
    | menu | controls? | toolbar | banner | recommend\w* | popular | trending | teaser | more | disqus
    | respond | rating | follow | modal | popup | tooltip | cookie | consent | thumbs | thumbnails | date
    | btn | button | logo )\b"""
)
NOTES = _pattern(r"\b(?: (?:foot|end|side|margin)\ ?notes? | references | bibliography )\b")
ARTICLE_BODY = _pattern(r"\b(?:article|entry|post|story)\ (?:body|content|text)\b")

# A block's whole text.
ADVERT_LABEL = _pattern(
    r"""\W*(?: advert(?:isement|ising)? | ad | sponsored(?:\ content|\ links)? | anzeige | werbung
    | publicidade? | publicité | pubblicità | реклама | 广告 | 広告 | スポンサーリンク )\W*"""
)
LABEL = _pattern(
    r"""\W*(?: loading | (?:share|like)(?:\ this(?:\ \w+)?)? | tweet | (?:\d+\ )?comments?
    | (?:story|article)\ continues\ (?:below|after)[\w ]* | continue\ reading(?:\ below)?
    | (?:image\ |photo\ )?\d+\ of\ \d+ )\W*"""
)
# The words that lead in to links to other articles.
POINTER = _pattern(
    r"""\W*(?: related | read | also | see\ (?:also|more) | more | watch | recommended | don.t\ miss
    | must\ read | you\ m(?:ay|ight) | next | previous | (?:[aà]\ )?lire | lesen\ sie | mehr | leia | veja
    | lee | lea | leggi | lees | baca | читайте )\b"""
)
NEWSLETTER_OFFER = _pattern(r"\b(?:subscribe|sign\ up)\b.{0,40}\b(?:our|the)\b.{0,50}\bnewsletters?\b")
# What follows an article's last paragraph, and what precedes its first.
APPEAL = _pattern(
    r"""\bfollow\b.{0,60}(?:\bon\ (?:twitter|facebook|instagram|x\b)|@\w) | \blike\ us\ on\b
    | \b(?:subscribe|sign\ up)\ (?:to|for|now|here|today)\b | \byour\ inbox\b | \bbe\ reached\ at\b
    | \b(?:have|got)\ a\ (?:news\ )?tip\b | \ball\ rights\ reserved\b | \A\W*(?:©|copyright\ (?:©|\d))
    | \A\W*(?:tags:|tagged|filed\ under|posted\ in|categories:) | \bin\ the\ comments\b"""
)
DATELINE = _pattern(
    r"\A(?:by\ (?-i:[A-Z])|posted|published|updated) | \b(?:19|20)\d\d\b.*\d:\d\d | \bmin(?:ute)?s?\ read"
)
