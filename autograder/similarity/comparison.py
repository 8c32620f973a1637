"""Scores the n-grams that two submissions share by their surprisal within the class.

A shared n-gram is worth log2(1 / p) bits, where p is the fraction of the other students with its
context who continued with the same token. Released code scores 0, and a common answer almost 0.
"""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from autograder.similarity.ngrams import NgramExtractor

# The surprisal of a token whose context is too rare for an estimate. Both are conservative.
MIN_CODE_TOKEN_BITS = 0.5
MIN_WORD_BITS = 1.5
DIVERGENCE_PENALTY_BITS = 3
"""Subtracted for each shared context that the two submissions continue differently."""
DOCUMENT_ALLOWANCE_BITS = 4
CHANCE_MARGIN_BITS = 10
MIN_PAIR_BITS = 20
MIN_RATIO_TO_MEDIAN = 2
MIN_CLASS_SIZE_FOR_MEDIAN = 20
SOLUTION_WEIGHT = 3
"""The number of students that the instructor's solution counts as."""
MIN_IDENTICAL_NGRAM_COUNT = 100
# Each student is compared only with the few others who share most of their rarest n-grams.
MAX_CANDIDATE_COUNT = 5
MAX_POSTING_COUNT = 4_000


class Document(NamedTuple):
    """A cell, or a whole script."""

    source: str
    is_code: bool


class SimilarPair(NamedTuple):
    student_ids: tuple[str, str]
    bits: float
    is_identical: bool

    @property
    def summary(self) -> str:
        return "identical" if self.is_identical else f"{self.bits:.0f} bits of evidence"


class Passage(NamedTuple):
    document: Document
    line_indices: set[int]
    ngrams: set[int]


class SimilarityIndex:
    """An inverted index from n-gram hashes to the students who wrote them."""

    def __init__(
        self,
        submissions: Mapping[str, list[Document]],
        released: Iterable[Document],
        solution: Iterable[Document] = (),
    ) -> None:
        released = set(released)
        self.submissions = {
            student_id: [each for each in dict.fromkeys(documents) if each not in released]
            for student_id, documents in submissions.items()
        }
        class_size = len(submissions)
        self._max_rare_count = 2 if class_size < 10 else min(3 + class_size // 100, 6)
        self._extractor = NgramExtractor()
        self._contexts: dict[int, int] = {}
        self._word_ngrams: set[int] = set()
        self._released_ngrams = set(chain.from_iterable(map(self._add_document, released)))
        self._ngrams = {
            document: self._add_document(document)
            for document in set(chain(*self.submissions.values()))
        }
        self._postings: dict[int, list[str]] = defaultdict(list)
        for student_id in self.submissions:
            for ngram in self._collect_ngrams(student_id):
                self._postings[ngram].append(student_id)
        solution_ngrams = self._released_ngrams.union(*map(self._add_document, solution))
        self._bits = self._compute_surprisal(solution_ngrams)

    def find_pairs(self) -> list[SimilarPair]:
        """Return the identical pairs and those above the threshold, in descending order."""
        candidates = {pair for key in self.submissions for pair in self._find_candidates(key)}
        identical = self._find_identical_pairs()
        bits_by_pair = {pair: self._score_pair(*pair) for pair in sorted(candidates | identical)}
        threshold = self._compute_threshold(bits_by_pair)
        pairs = [
            SimilarPair(pair, bits, pair in identical)
            for pair, bits in bits_by_pair.items()
            if bits >= threshold or pair in identical
        ]
        return sorted(pairs, key=lambda pair: (-pair.is_identical, -pair.bits, pair.student_ids))

    def find_passages(self, student_id: str, other_id: str) -> list[Passage]:
        """Return the documents of `student_id` that resemble the submission of `other_id`."""
        other_ngrams = self._collect_ngrams(other_id) - self._released_ngrams
        passages = []
        for document in self.submissions[student_id]:
            occurrences = [
                (ngram, line_index)
                for each in self._extractor.extract_ngrams(*document)
                for ngram, line_index in zip(each.hashes, each.line_indices, strict=True)
                if ngram not in self._released_ngrams
            ]
            shared = [(ngram, index) for ngram, index in occurrences if ngram in other_ngrams]
            ngrams = {ngram for ngram, _ in shared}
            is_mostly_shared = len(shared) > len(occurrences) / 2
            if is_mostly_shared or self._sum_bits(ngrams) > DOCUMENT_ALLOWANCE_BITS:
                totals, counts = (Counter(i for _, i in each) for each in (occurrences, shared))
                indices = {index for index, count in counts.items() if count >= totals[index] / 2}
                passages.append(Passage(document, indices, ngrams))
        return passages

    def _add_document(self, document: Document) -> tuple[int, ...]:
        """Record the contexts of the document's n-grams, and return their distinct hashes."""
        code, words = self._extractor.extract_ngrams(*document)
        hashes = code.hashes + words.hashes
        self._contexts.update(zip(hashes, code.contexts + words.contexts, strict=True))
        self._word_ngrams.update(words.hashes)
        return tuple(set(hashes))

    def _collect_ngrams(self, student_id: str) -> set[int]:
        return set().union(*map(self._ngrams.__getitem__, self.submissions[student_id]))

    def _sum_bits(self, ngrams: set[int]) -> float:
        return math.fsum(map(self._bits.__getitem__, ngrams & self._bits.keys()))

    def _compute_surprisal(self, solution_ngrams: set[int]) -> dict[int, float]:
        """Return the surprisal in bits of each shared n-gram for which it is not 0."""
        author_counts = Counter({ngram: len(ids) for ngram, ids in self._postings.items()})
        author_counts.update(dict.fromkeys(solution_ngrams, SOLUTION_WEIGHT))
        context_counts: Counter[int] = Counter()
        for ngram, count in author_counts.items():
            context_counts[self._contexts[ngram]] += count
        surprisal = {}
        for ngram, student_ids in self._postings.items():
            if len(student_ids) > 1 and ngram not in self._released_ngrams:
                match_count = author_counts[ngram] - 1
                context_count = context_counts[self._contexts[ngram]] - 1
                min_bits = MIN_WORD_BITS if ngram in self._word_ngrams else MIN_CODE_TOKEN_BITS
                floor = min_bits / match_count if match_count < self._max_rare_count else 0
                surprisal[ngram] = max(math.log2(context_count / match_count), floor)
        return {ngram: bits for ngram, bits in surprisal.items() if bits}

    def _compute_threshold(self, bits_by_pair: dict[tuple[str, str], float]) -> float:
        chance_bits = math.log2(math.comb(len(self.submissions), 2) or 1)
        threshold = max(chance_bits + CHANCE_MARGIN_BITS, MIN_PAIR_BITS)
        if len(self.submissions) < MIN_CLASS_SIZE_FOR_MEDIAN:
            return threshold
        max_bits = dict.fromkeys(self.submissions, 0.0)
        for pair, bits in bits_by_pair.items():
            for student_id in pair:
                max_bits[student_id] = max(max_bits[student_id], bits)
        return max(threshold, MIN_RATIO_TO_MEDIAN * statistics.median(max_bits.values()))

    def _find_candidates(self, student_id: str) -> list[tuple[str, str]]:
        ngrams = self._collect_ngrams(student_id) & self._bits.keys()
        postings = [self._postings[ngram] for ngram in ngrams]
        shared_counts: Counter[str] = Counter()
        budget = MAX_POSTING_COUNT
        for student_ids in sorted(postings, key=lambda ids: (len(ids), ids)):
            if (budget := budget - len(student_ids)) < 0:
                break
            shared_counts.update(student_ids)
        del shared_counts[student_id]
        return [
            (min(student_id, other_id), max(student_id, other_id))
            for other_id, _ in shared_counts.most_common(MAX_CANDIDATE_COUNT)
        ]

    def _score_pair(self, first_id: str, second_id: str) -> float:
        """Take the maximum of both directions, so that splitting or padding a cell is detected."""
        return max(
            self._score_overlap(first_id, second_id), self._score_overlap(second_id, first_id)
        )

    def _score_overlap(self, student_id: str, other_id: str) -> float:
        other_ngrams = self._collect_ngrams(other_id)
        other_contexts = set(map(self._contexts.__getitem__, other_ngrams))
        unmatched = set(other_ngrams)
        total = 0.0
        for document in self.submissions[student_id]:
            ngrams = self._ngrams[document]
            shared = unmatched.intersection(ngrams)
            unmatched -= shared
            if (bits := self._sum_bits(shared) - DOCUMENT_ALLOWANCE_BITS) > 0:
                contexts = map(self._contexts.__getitem__, set(ngrams) - other_ngrams)
                divergence_count = len(other_contexts.intersection(contexts))
                total += max(0, bits - DIVERGENCE_PENALTY_BITS * divergence_count)
        return total

    def _find_identical_pairs(self) -> set[tuple[str, str]]:
        """Return the pairs of identical submissions with a line that no other submission has."""
        groups = defaultdict(list)
        line_counts: Counter[str] = Counter()
        for student_id, documents in sorted(self.submissions.items()):
            groups[frozenset(documents)].append(student_id)
            line_counts.update(_collect_lines(documents))
        max_group_size = min(max(len(self.submissions) // 3, 5), 20)
        return {
            (ids[0], other_id)
            for content, ids in groups.items()
            if 1 < len(ids) <= max_group_size
            and len(self._collect_ngrams(ids[0]) - self._released_ngrams)
            >= MIN_IDENTICAL_NGRAM_COUNT
            and any(line_counts[line] == len(ids) for line in _collect_lines(content))
            for other_id in ids[1:]
        }


def _collect_lines(documents: Iterable[Document]) -> set[str]:
    return {line for document in documents for line in document.source.split("\n")}
