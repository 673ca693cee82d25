"""The English words that say nothing about a subject. Every comparison of words leaves them out."""

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be been before being but by can could did
    do does for from had has have how i if in into is it its just me my no not of on or our s should
    so some still such t than that the their them then there these they this those to up was we were
    what when where which while who why will with would you your""".split()
)
