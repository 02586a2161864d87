"""Words that say nothing of a subject. In a library of a few articles, rarity alone cannot tell them."""

from leafpost.formats.search.words import index_words

_ENGLISH = """
about after again all also am an and any are as at back be because been before being best between both but by
can could day did didn do does doesn doing don down during each even ever every few first for from get gets
go goes going good got had has have he her here him his how if in into is isn it its just last let like ll
least less made make makes many may me more most much must my need new next no not now of off on once one only
or other our out over own part re really same say says see she should so some still such take than that the
their them then there these they thing things this those three through time to too two under until up us use
using ve very via vs want was way we week well were what when where which while who why will with without won
would year years yet you your http https www com
"""
_FRENCH = """
à ai après au aussi aux avant avec avoir bien ça ce ces cet cette chez comme comment contre dans de depuis des
deux donc dont du elle elles en encore entre est et été être faire fait faut il ils je la le les leur leurs
lui ma mais même mes moins mon ne ni nos notre nous nouveau nouvelle ont ou par pas peu peut plus pour
pourquoi qu quand que quel quelle qui quoi sa sans se ses si son sont sous sur tous tout toute toutes très
tu un une vers vos votre vous
"""
_GERMAN = """
aber als auch auf aus bei bis das dass dem den der die durch ein eine einem einen einer er es für gegen hat
ich im ist kann mehr mit nach neue nicht noch nur oder sich sie sind über um und vom von vor warum werden wie
wir wird zu zum zur
"""
_SPANISH_PORTUGUESE_ITALIAN = """
al ao che com como con da dal dei del della di dos el em esta este gli las lo los más na não nel non nos os
para per pero più por se sem sin sobre su sus uma una uno
"""

FILLER = frozenset(index_words(_ENGLISH + _FRENCH + _GERMAN + _SPANISH_PORTUGUESE_ITALIAN).split())
