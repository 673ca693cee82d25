"""Candidates -> features -> confidence, for a change or a question."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from kb.checks import Triggers
from kb.model import LineRange
from kb.parse.records import StoredLesson
from kb.recall import vocabulary
from kb.recall.guessing import model
from kb.recall.guessing.features import Field, Likeness, closeness, features_of
from kb.recall.guessing.past_changes import PastChanges
from kb.recall.guessing.query import ChangeTerms
from kb.recall.reasons import Reason
from kb.recall.situation import Situation
from kb.recall.stories import Stories, Story
from kb.recall.story_index import StoryIndex
from kb.resolve.workspace import Workspace
from kb.text.names import name_of

_FIELD = 20  # the best stories by words, against which each candidate is measured
_FEW_LINES = 60  # in a larger change, one file alone matches by chance too often
_MOST_FIRED = 60  # lessons whose triggers fire that are given a confidence


class Guesser:
    def __init__(
        self,
        workspace: Workspace,
        stories: Stories,
        index: StoryIndex,
        triggers: Triggers,
        situation: Situation,
        past: PastChanges,
    ) -> None:
        self._stories, self._index, self._triggers = stories, index, triggers
        self._workspace, self._situation, self._past = workspace, situation, past
        self._paths = tuple(dict.fromkeys(hunk.place.path for hunk in situation.hunks))
        self._query = cache(self._query_of)
        self._cited = cache(self._cited_by)

    def reasons(self, fired: Collection[StoredLesson], explained: int = 0) -> Iterator[Reason]:
        """Reasons for each lesson whose trigger `fired`, and for the best stories by words.

        With `explained`, that many stories at least are candidates, and each gets its words.
        """
        query = self._query(self._paths)
        best = self._index.best(query.whole, max(explained, _FIELD), by_cosine=True)
        likeness = cache(lambda story: Likeness(story, self._index, query))
        leaders = [likeness(story) for story in islice(best, _FIELD)]
        field = cache(lambda paths: Field(leaders, self._query(paths)))
        for story, lessons, fires in self._candidates(best, fired):
            own = likeness(story)
            for paths in self._parts(own, lessons, fires):
                features = features_of(own, field(paths), self._cited(story), fires)
                confidence = model.fitted().confidence(features)
                is_told = explained or confidence >= model.FLOOR
                said, places = self._why(own, self._query(paths)) if is_told else ("", [])
                yield Reason(lessons, "guess", confidence, said, places, features)
            # Whoever asks with a lesson's own words wants that lesson, however few they are.
            if not self._paths and query.whole.keys() == own.advice.keys():
                yield Reason(lessons, "guess", model.FLOOR, *self._why(own, query))

    def _parts(
        self, own: Likeness, lessons: Sequence[StoredLesson], fires: bool | None
    ) -> Iterator[tuple[str, ...]]:
        """The changed files in which the lessons may apply, and then the closest of them alone.

        In a small change, the second keeps one match from hiding another.
        """
        paths = tuple(p for p in self._paths if all(self._triggers.allows(x, p) for x in lessons))
        if paths or not self._paths:
            yield paths
        if paths[1:] and not fires and self._query(paths).sizes.total() <= _FEW_LINES:
            yield (max(paths, key=lambda path: closeness(own.words, self._query((path,)).whole)),)

    def _candidates(
        self, best: Iterable[Story], fired: Collection[StoredLesson]
    ) -> Iterator[tuple[Story, Sequence[StoredLesson], bool | None]]:
        for lesson in islice(fired, _MOST_FIRED):
            yield self._stories.around(lesson), [lesson], True
        for story in best:
            if not any(lesson in fired for lesson in story.lessons):
                could_fire = self._paths and any(
                    map(self._triggers.has_change_triggers, story.lessons)
                )
                yield story, story.lessons, False if could_fire else None

    def _cited_by(self, story: Story) -> Collection[str]:
        """The files that it cites, by their names now. Only needed if it names a changed one."""
        files = self._stories.files(story) if story.note.id in self._naming else ()
        return {self._now.get(file, file) for file in files}

    @cached_property
    def _now(self) -> dict[str, str]:
        former = self._workspace.history.former_names
        return {old: path for path in self._paths for old in former(path)}

    @cached_property
    def _naming(self) -> set[str]:
        return set(
            self._workspace.store.having("citation", map(name_of, (*self._paths, *self._now)))
        )

    def _query_of(self, paths: Sequence[str]) -> ChangeTerms:
        hunks = [hunk for hunk in self._situation.hunks if hunk.place.path in paths]
        return ChangeTerms(hunks, self._situation.about, self._index, self._past)

    def _why(self, own: Likeness, query: ChangeTerms) -> tuple[str, list[LineRange]]:
        """The words that count most, and the hunk that has most of them."""
        story = own.story
        shares = {
            term: weight * query.whole[term]
            for term, weight in own.words.items()
            if term in query.whole
        }
        ordered = sorted(shares, key=lambda term: (-shares[term], term))
        cited = [path for path in query.sizes if path in self._cited(story)]
        in_paths = set(vocabulary.terms_of(" ".join(cited)))
        wanted = [term for term in ordered if term not in in_paths]
        words = vocabulary.spellings(self._stories.text(story), wanted, 4)
        said = [f"cites {path}" for path in cited[:1]]
        said += [f"mentions {', '.join(words)}"] if words else []

        def share(place: LineRange) -> float:
            return math.fsum(shares[term] for term in shares.keys() & query.hunks[place])

        return "; ".join(said), sorted(query.hunks, key=share, reverse=True)[:1]
